#!/usr/bin/env bash
# Fetch the fonts, icons and words that marks are generated from. Needs Debian's apt and npm.
set -euo pipefail
mkdir -p "$(dirname "$0")/work/supplies"
cd "$(dirname "$0")/work/supplies"

debian=(fonts-urw-base35 fonts-liberation2 fonts-dejavu-core fonts-courier-prime fonts-gnutypewriter
  fonts-oldstandard fonts-symbola fonts-materialdesignicons-webfont wamerican)
hands=(mrs-saint-delafield herr-von-muellerhoff mr-de-haviland monsieur-la-doulaise homemade-apple
  la-belle-aurore cedarville-cursive zeyada dawning-of-a-new-day meddon kristi over-the-rainbow
  reenie-beanie nothing-you-could-do sacramento allura mr-bedfort qwigley whisper waterfall
  league-script licorice square-peg oooh-baby mr-dafoe allison arizonia bilbo corinthia vujahday-script
  hurricane sassy-frass qwitcher-grypen send-flowers meow-script bad-script marck-script ms-madi
  caramel grechen-fuemen ruthie seaweed-script liu-jian-mao-cao beth-ellen give-you-glory
  waiting-for-the-sunrise water-brush babylonica mea-culpa inspiration)
display=(lobster pacifico abril-fatface alfa-slab-one anton audiowide bungee cinzel-decorative
  unifrakturcook righteous monoton orbitron playfair-display russo-one rye yellowtail great-vibes
  kaushan-script black-ops-one stardos-stencil oswald michroma bevan limelight fredoka berkshire-swash
  graduate faster-one racing-sans-one pinyon-script archivo-black londrina-outline)

extract() { # folder, then Debian packages
  local folder=$1 && shift
  apt-get download "$@"
  for file in *.deb; do dpkg -x "$file" "$folder" && rm "$file"; done
}
extract debian "${debian[@]}"
extract world fonts-noto-core fonts-noto-color-emoji fonts-wqy-microhei

unpack() { # folder, then npm packages
  local folder=$1 && shift && mkdir -p "$folder"
  npm pack --silent "$@" >/dev/null
  for file in *.tgz; do
    tar xf "$file" -C "$folder" --strip-components 2 --wildcards "$pattern" && rm "$file"
  done
}
pattern='package/icons/*.svg' unpack icons simple-icons@16.38.0
pattern='package/files/*-latin-400-normal.woff' unpack hands "${hands[@]/#/@fontsource/}"
pattern='package/files/*-latin-[47]00-normal.woff' unpack display "${display[@]/#/@fontsource/}"
