#!/usr/bin/env bash
# Draws the gallery's picture of each example, or of those named. It needs ImageMagick.
# Usage: [IVLAB=path/to/ivlab] scripts/thumbnails.sh [assets/examples/NAME]...
set -euo pipefail
cd "$(dirname "$0")/.."

ivlab=${IVLAB:-target/release/ivlab}
magick=$(command -v magick || command -v convert)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
(($#)) || set -- assets/examples/*.{iv,wrl}

mkdir -p assets/thumbnails
for scene; do
  for level in 0 1; do
    "$ivlab" render "$scene" --size 840x600 --background $level,$level,$level -o "$scratch/$level.png"
  done
  # What differs between a black and a white background is transparent, so one picture suits both themes.
  "$magick" "$scratch"/{0,1}.png -alpha off -compose difference -composite -negate "$scratch/alpha.png"
  "$magick" "$scratch"/{0,alpha}.png -alpha off -compose divide_src -composite \
    "$scratch/alpha.png" -alpha off -compose copy_opacity -composite -compose over \
    -trim +repage -resize 312x200 -background none -gravity center -extent 336x224 \
    -quality 80 -define webp:alpha-quality=70 "assets/thumbnails/$(basename "$scene").webp"
done
