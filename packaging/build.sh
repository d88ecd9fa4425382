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
    {
        echo resources/web/fonts/OFL.txt
        grep -ohP '\]\((\.\./){2}\K[^)#]+' docs/*/*.md
        grep -ohP '\]\((\.\./){3}\K[^)#]+' docs/*/*/*.md || true
    } | sort -u | xargs cp -r --parents -t "$1"
    python3 packaging/notices.py "$target/editor/inputs.json" "${@:2}" >"$1/NOTICES.txt"
}

# need_target TRIPLE: sets `with_std` to what goes before a cargo command, and `std_flags` to its flags.
need_target() {
    with_std=(env) std_flags=()
    [[ -d $(rustc --print target-libdir --target "$1") ]] || rustup target add "$1" >/dev/null 2>&1 && return
    need_rust_source
    with_std+=("${building_std[@]}") std_flags=(-Zbuild-std)
}

# build_archive [MACHINE]
build_archive() {
    local cpu=${1:-$machine}
    step "The portable Linux archive for $cpu"
    local triple=$cpu-unknown-linux-gnu name=botfield-$version-linux-$cpu
    need_target "$triple"
    CARGO_PROFILE_RELEASE_STRIP=symbols "${with_std[@]}" cargo zigbuild "${std_flags[@]}" --locked --release \
        --features ros2 --target "$triple.$oldest_glibc" --target-dir "$target/portable"
    add_papers "$stage/$name" --features ros2 --target "$triple"
    install "$target/portable/$triple/release/botfield" "$stage/$name"
    tar -C "$stage" --owner=0 --group=0 -czf "$packages/$name.tar.gz" "$name"
}

build_zip() {
    step "The Windows zip"
    need_packages g++-mingw-w64-x86-64-posix gcc-mingw-w64-x86-64-posix zip
    local triple=x86_64-pc-windows-gnu folder=$stage/$zip
    need_target "$triple"
    "${with_std[@]}" cargo build "${std_flags[@]}" --locked --release --target "$triple" --target-dir "$target/windows"
    add_papers "$folder" --target "$triple"
    x86_64-w64-mingw32-strip "$target/windows/$triple/release/botfield.exe" -o "$folder/botfield.exe"
    rm -f "$packages/$zip.zip"
    (cd "$stage" && zip -qr "$packages/$zip.zip" "$zip")
}

# build_wheel [MACHINE]
build_wheel() {
    local triple=${1:-$machine}-unknown-linux-gnu
    step "The wheel for ${1:-$machine}"
    need_target "$triple"
    # maturin takes the licences that lie beside pyproject.toml.
    cp LICENSE sdk/python/
    python3 packaging/notices.py "$target/editor/inputs.json" --package botfield-python --features ros2 --target "$triple" >sdk/python/NOTICES.txt
    "${with_std[@]}" maturin build "${std_flags[@]}" --locked --release --strip --features ros2 --target "$triple" \
        --zig --compatibility "manylinux_${oldest_glibc/./_}" \
        --manifest-path sdk/python/Cargo.toml --target-dir "$target/wheel" --out "$packages"
    rm sdk/python/{LICENSE,NOTICES.txt}
}

build_arm() {
    build_archive aarch64
    build_wheel aarch64
}

# add_python_package ROOT LIBRARY: the Python package with LIBRARY as its native part.
add_python_package() {
    local modules=$1/usr/lib/python3/dist-packages bundled=/usr/lib/botfield/python
    mkdir -p "$modules"
    tar -C sdk/python --exclude=__pycache__ --exclude='*.so' -c botfield | tar -C "$modules" -x
    install -sm644 "$2" "$modules/botfield/_native.abi3.so"
    # Debian lacks Gymnasium and PettingZoo. They go last on the path, so a user's own copies win.
    pip install --quiet --no-deps --no-compile --target "$1$bundled" --requirement packaging/bundled.txt
    echo "$bundled" >"$modules/botfield.pth"
}

build_deb() {
    [[ -d $stage/$archive ]] || build_archive
    [[ -d $stage/$zip ]] || build_zip
    need_build_tools
    need_packages dpkg-dev
    build_firmware
    step "The Debian package"
    PYO3_BUILD_EXTENSION_MODULE=1 cargo build --locked --release --package botfield --package botfield-python \
        --features botfield/vision,botfield/ros2,botfield/rerun
    local root=$stage/deb program=$target/release/botfield libraries
    local share=$root/usr/share
    install -Ds "$program" -t "$root/usr/bin"
    install -Dm644 "$images"/{uno.hex,esp32c3.bin,Botfield-arduino.zip} -t "$share/botfield/firmware"
    install -Dm644 "$packages/$archive.tar.gz" "$packages/$zip.zip" -t "$share/botfield/downloads"
    add_python_package "$root" "$target/release/libbotfield_native.so"
    add_papers "$share/doc/botfield" --package botfield --package botfield-python --all-features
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

# build_packages [archive] [zip] [wheel] [arm] [deb]
build_packages() {
    need_rust
    build_editor
    need_venv "$target/packaging" packaging/requirements.txt
    umask 022
    stage=$target/staging
    rm -rf "$stage"
    mkdir -p "$packages" "$stage"
    local kind
    for kind in ${*:-archive zip wheel arm deb}; do
        [[ $kind =~ ^(archive|zip|wheel|arm|deb)$ ]] || fail "there is no package '$kind': name archive, zip, wheel, arm or deb"
        "build_$kind"
    done
    ls -sh "$packages" >&2
    echo "They are in $packages" >&2
}
