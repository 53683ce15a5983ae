#!/bin/sh
# Builds the reference site into ../public, laid out as Quartz would, from the files that a Quartz site drops in.
set -eu
cd "$(dirname "$0")/.."

rm -rf public
mkdir -p public/Blog
cp -R quartz/static public/static
cp quartz/components/scripts/ground-cache.inline.js public/prescript.js
cat site/site.css quartz/styles/ground.scss >public/index.css

for page in site/pages/*.html site/pages/Blog/*.html; do
  path=${page#site/pages/}
  title=$(sed -n 's|^<h1>\(.*\)</h1>$|\1|p' "$page")
  sed -e "s|{{slug}}|${path%.html}|" -e "s|{{title}}|$title|" -e "/{{page}}/r $page" -e "/{{page}}/d" \
    site/layout.html >"public/$path"
done
