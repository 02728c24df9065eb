#!/usr/bin/env bash
# Packs a built tool and site into a release archive, and prints its path: package.sh TOOL SITE FOLDER.
set -euo pipefail
tool=$1 site=$2 folder=$3

host=$(rustc --print host-tuple)
name=$("$tool" --version | tr ' ' -)-$host
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
top=$scratch/$name

mkdir -p "$top/assets/fonts" "$folder"
cp -R "$tool" README.md CHANGELOG.md LICENSE docs "$top"
cp -R "$site" "$top/site"
cp assets/fonts/{README.md,LICENSE} "$top/assets/fonts"
node --import tsx scripts/licences.ts "$host" wasm32-unknown-unknown >"$top/THIRD-PARTY-LICENSES.txt"
# The site is often published without the rest.
cp "$top"/{LICENSE,THIRD-PARTY-LICENSES.txt} "$top/site"

tar -czf "$scratch/archive" -C "$scratch" "$name"
mv "$scratch/archive" "$folder/$name.tar.gz"
echo "$folder/$name.tar.gz"
