# `./dev` sources this. It builds the packages into target/packages.

packages=$PWD/target/packages
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
machine=$(uname -m)
archive=botfield-$version-linux-$machine
zip=botfield-$version-windows-x86_64
# Zig links against this C library, the oldest for wheels that has the sandbox's memfd_create.
oldest_glibc=2.28

# add_papers FOLDER FLAG...: the manual, and the licences of what `cargo tree FLAG...` lists.
add_papers() {
    mkdir -p "$1"
    cp -r README.md LICENSE docs calibration "$1"
    # The manual links to defaults and examples that lie outside it.
    grep -ohP '\]\(\.\./\.\./\K[^)#]+' docs/*/*.md | sort -u | xargs cp -r --parents -t "$1"
    python3 packaging/notices.py "${@:2}" >"$1/NOTICES.txt"
}

build_archive() {
    step "The portable Linux archive"
    local triple=$machine-unknown-linux-gnu folder=$stage/$archive
    cargo zigbuild --locked --release --target "$triple.$oldest_glibc" --target-dir "$target/portable"
    add_papers "$folder"
    install -s "$target/portable/$triple/release/botfield" "$folder"
    tar -C "$stage" --owner=0 --group=0 -czf "$packages/$archive.tar.gz" "$archive"
}

build_zip() {
    step "The Windows zip"
    need_packages g++-mingw-w64-x86-64-posix gcc-mingw-w64-x86-64-posix zip
    local triple=x86_64-pc-windows-gnu folder=$stage/$zip
    local build=(cargo build --locked --release --target "$triple" --target-dir "$target/windows")
    if ! rustup target add "$triple" >/dev/null 2>&1; then
        need_rust_source
        build=(env "${building_std[@]}" "${build[@]}" -Zbuild-std)
    fi
    "${build[@]}"
    add_papers "$folder" --target "$triple"
    x86_64-w64-mingw32-strip "$target/windows/$triple/release/botfield.exe" -o "$folder/botfield.exe"
    rm -f "$packages/$zip.zip"
    (cd "$stage" && zip -qr "$packages/$zip.zip" "$zip")
}

build_wheel() {
    step "The wheel"
    # maturin takes the licences that lie beside pyproject.toml.
    cp LICENSE sdk/python/
    python3 packaging/notices.py --package botfield-python >sdk/python/NOTICES.txt
    maturin build --locked --release --strip --zig --compatibility "manylinux_${oldest_glibc/./_}" \
        --manifest-path sdk/python/Cargo.toml --target-dir "$target/wheel" --out "$packages"
    rm sdk/python/{LICENSE,NOTICES.txt}
}

build_deb() {
    [[ -d $stage/$archive ]] || build_archive
    [[ -d $stage/$zip ]] || build_zip
    need_build_tools
    need_packages dpkg-dev
    build_firmware
    step "The Debian package"
    cargo build --locked --release --features vision,rerun
    local root=$stage/deb program=$target/release/botfield libraries
    local share=$root/usr/share
    install -Ds "$program" -t "$root/usr/bin"
    install -Dm644 "$images"/{uno.hex,esp32c3.bin} -t "$share/botfield/firmware"
    install -Dm644 "$packages/$archive.tar.gz" "$packages/$zip.zip" -t "$share/botfield/downloads"
    add_papers "$share/doc/botfield" --all-features
    mv "$share/doc/botfield/"{LICENSE,copyright}
    "$program" completions bash | install -Dm644 /dev/stdin "$share/bash-completion/completions/botfield"
    "$program" completions zsh | install -Dm644 /dev/stdin "$share/zsh/vendor-completions/_botfield"
    "$program" completions fish | install -Dm644 /dev/stdin "$share/fish/vendor_completions.d/botfield.fish"

    # dpkg-shlibdeps runs only where there is such a file.
    install -Dm644 /dev/null "$stage/debian/control"
    libraries=$(cd "$stage" && dpkg-shlibdeps -O "$root/usr/bin/botfield" | cut -d= -f2-)
    sed -e "s/@version@/$version/; s/@architecture@/$(dpkg --print-architecture)/" \
        -e "s/@libraries@/$libraries/; s/@size@/$(du -sk "$root" | cut -f1)/" packaging/control |
        install -Dm644 /dev/stdin "$root/DEBIAN/control"
    dpkg-deb --root-owner-group --build "$root" "$packages" >&2
}

# build_packages [archive] [zip] [wheel] [deb]
build_packages() {
    need_rust
    need_venv "$target/packaging" packaging/requirements.txt
    umask 022
    stage=$target/staging
    rm -rf "$stage"
    mkdir -p "$packages" "$stage"
    local kind
    for kind in ${*:-archive zip wheel deb}; do
        [[ $kind =~ ^(archive|zip|wheel|deb)$ ]] || fail "there is no package '$kind': name archive, zip, wheel or deb"
        "build_$kind"
    done
    ls -sh "$packages" >&2
    echo "They are in $packages" >&2
}
