# run.sh sources this. Under Wine, the zip's program plays C++ strategies, each in a process of its own.

digest=$("${botfield[@]}" league hunter dodger --matches 200 --json | grep -o '"digest":"[0-9a-f]*"')
enter zip
need_packages g++-mingw-w64-x86-64-posix gcc-mingw-w64-x86-64-posix wine wine64 unzip
unzip -q "$packages/$zip.zip" -d ..
botfield=(wine "$work/zip/$zip/botfield.exe")
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
x86_64-w64-mingw32-gcc-posix -shared "$checkout/tests/packages/prng.c" -ladvapi32 -o "../$zip/bcryptprimitives.dll"
sdk=$checkout/sdk/cpp
for source in "$checkout"/{resources/strategies/starter.cpp,tests/fixtures/misbehaving.cpp}; do
    cat "$source" "$sdk/Entry.inc" >../whole.cpp
    x86_64-w64-mingw32-g++-posix -std=c++17 -O2 -ffp-contract=off -I"$sdk" ../whole.cpp "$sdk/Runner.cpp" \
        -static -lws2_32 -o "$(basename "$source" .cpp).exe"
done

expect mine.py new python
expect '"winner":0,"reason":"kill"' sim starter.exe idle --replay match.mcap
expect '"reason":"kill"' replay match.mcap --verify --export match.png
expect "$digest" league hunter dodger --matches 200
for way in 3:crashed 6:timeout 8:memory 10:ok; do
    echo "robot: { health: ${way%:*} }" >"${way#*:}.yaml"
    expect "\"verdict\":\"${way#*:}\"" sim misbehaving.exe misbehaving.exe --duration 1 --config "${way#*:}.yaml"
done

# The job object ends a stuck strategy when the runner is killed outright.
printf 'robot: { health: 6 }\nlimits: { any_move: 1000 }\n' >stuck.yaml
"${botfield[@]}" sim misbehaving.exe idle --config stuck.yaml 2>log.txt &
runner=$!
is_running() { pgrep -f "${work##*/}.zip.empty.misbehaving.exe" >/dev/null; }
for _ in {1..600}; do grep -qs 'last words' log.txt && break || sleep 0.1; done
is_running || fail "the stuck strategy isn't running: $(cat log.txt)"
kill -KILL "$runner"
for _ in {1..600}; do is_running && sleep 0.1 || break; done
! is_running || fail "a strategy outlived its runner"
echo "ok: a strategy ends with a runner that is killed"
wineserver -k || true
