// The command line's glTF files, as Khronos's validator and three.js see them. It needs no browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import validator from "gltf-validator";
import { AnimationMixer, Box3, LoopOnce, type Object3D, Texture, Triangle, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { IVLAB } from "./chromium";

interface Measures {
  bounds: { min: number[]; max: number[] };
  centroid: number[];
  area: number;
}

const scratch = mkdtempSync(join(tmpdir(), "ivlab-"));
after(() => rmSync(scratch, { recursive: true }));

const ivlab = (...args: string[]): string => execFileSync(IVLAB, args, { stdio: "pipe" }).toString();

function measure(scene: Object3D): Measures {
  const [box, sum, triangle] = [new Box3(), new Vector3(), new Triangle()];
  let area = 0;
  scene.updateMatrixWorld(true);
  scene.traverse((object) => {
    const { geometry, matrixWorld, isMesh } = object;
    // What is hidden has shrunk to a point.
    if (!geometry || matrixWorld.getMaxScaleOnAxis() === 0) return;
    const points = [...geometry.index.array].map((index: number) =>
      (isMesh
        ? object.getVertexPosition(index, new Vector3())
        : new Vector3().fromBufferAttribute(geometry.attributes.position, index)
      ).applyMatrix4(matrixWorld),
    );
    points.forEach((point) => box.expandByPoint(point));
    for (let first = 0; isMesh && first < points.length; first += 3) {
      triangle.setFromPointsAndIndices(points, first, first + 1, first + 2);
      area += triangle.getArea();
      sum.addScaledVector(triangle.getMidpoint(new Vector3()), triangle.getArea());
    }
  });
  const bounds = { min: box.min.toArray(), max: box.max.toArray() };
  return { bounds, centroid: sum.divideScalar(area).toArray(), area };
}

function assertSame(found: Measures, file: string, time: number, tolerance: number): void {
  const expected = JSON.parse(ivlab("info", file, "--json", "--time", String(time))) as Measures;
  const places = ({ bounds, centroid }: Measures): number[] => [...bounds.min, ...bounds.max, ...centroid];
  const size = new Vector3(...expected.bounds.min).distanceTo(new Vector3(...expected.bounds.max));
  const message = `at ${time} s, ${JSON.stringify(found)} is not ${JSON.stringify(expected)}`;
  const misses = places(found).map((place, index) => Math.abs(place - places(expected)[index]));
  assert.ok(Math.max(...misses) <= tolerance * size, message);
  assert.ok(Math.abs(found.area / expected.area - 1) <= 4 * tolerance, message);
}

for (const folder of [
  "assets/examples",
  "tests/scenes/exchange",
  "tests/scenes/animated",
  "tests/scenes/interpolators",
]) {
  for (const name of readdirSync(folder).filter((name) => /\.(iv|wrl)$/.test(name))) {
    test(`${name} as glTF is valid, and has the same poses in three.js`, async () => {
      const [file, output] = [join(folder, name), join(scratch, "scene.glb")];
      ivlab("convert", file, "-o", output);
      const bytes = new Uint8Array(readFileSync(output));
      const { issues } = await validator.validateBytes(bytes, { maxIssues: 0 });
      assert.deepEqual(
        issues.messages.filter(({ severity }: { severity: number }) => severity <= 1),
        [],
      );

      // Node has no image decoder.
      const withoutImages = () => ({ name: "images", loadTexture: async () => new Texture() });
      const { scene, animations } = await new GLTFLoader()
        .register(withoutImages)
        .parseAsync(bytes.buffer, "");
      assertSame(measure(scene), file, 0, 1e-4);
      const mixer = new AnimationMixer(scene);
      for (const clip of animations) mixer.clipAction(clip).setLoop(LoopOnce).play();
      // These times lie between two samples. A scene with no animation has to stand still.
      for (const share of [0.0317, 0.2713, 0.5831, 0.9371]) {
        const time = share * (animations[0]?.duration ?? 10);
        mixer.setTime(time);
        assertSame(measure(scene), file, time, 3e-3);
      }
    });
  }
}
