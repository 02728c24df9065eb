// Times three.js on the VRML97 form of a scene.

import { launch, serveFolder } from "../tests/browser/chromium";
import { median } from "./native";

const script = (three: string, scene: string): string => `
  <script type="importmap">{ "imports": { "three": "${three}build/three.module.js" } }</script>
  <script type="module">
    import * as THREE from "three";
    import { VRMLLoader } from "${three}examples/jsm/loaders/VRMLLoader.js";

    const renderer = new THREE.WebGLRenderer({ antialias: true });
    renderer.setSize(640, 640);
    document.body.append(renderer.domElement);
    const text = await (await fetch("${scene}")).text();

    const start = performance.now();
    const world = new VRMLLoader().parse(text, "").add(new THREE.DirectionalLight());
    const { center, radius } = new THREE.Box3().setFromObject(world).getBoundingSphere(new THREE.Sphere());
    const camera = new THREE.PerspectiveCamera(45, 1, radius, 5 * radius);
    const draw = (angle) => {
      camera.position.set(Math.sin(angle), 0, Math.cos(angle)).multiplyScalar(2.7 * radius).add(center);
      camera.lookAt(center);
      renderer.render(world, camera);
    };
    draw(0);
    const load = performance.now() - start;

    const frames = [];
    for (const angle of [0.1, 0.2, 0.3]) {
      // Reading a pixel waits for the GPU, so that the next frame finds it free.
      const gl = renderer.getContext();
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
      await new Promise(requestAnimationFrame);
      const before = performance.now();
      draw(angle);
      frames.push(performance.now() - before);
    }
    window.result = { load, frames };
  </script>`;

export async function measureThree(scene: string): Promise<{ load: number; orbit: number }> {
  const browser = await launch("webgl2");
  try {
    const page = await browser.newPage();
    const three = await serveFolder("node_modules/three");
    await page.goto(`${three}build/three.module.js`);
    await page.setContent(script(three, scene), { waitUntil: "commit" });
    const result = await page.waitForFunction("window.result", null, { timeout: 600_000, polling: 500 });
    const { load, frames } = (await result.jsonValue()) as { load: number; frames: number[] };
    return { load, orbit: median(frames) };
  } finally {
    await browser.close();
  }
}
