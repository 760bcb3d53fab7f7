#!/usr/bin/env bash
# use_installed.sh package SOURCE BUILD   unpacks the .deb of that build, and moves it
# use_installed.sh conda SOURCE           installs a clone with pip, into the environment of environment.yml
# Either way the product is then used as its users would use it.
set -euo pipefail
source=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

if [ "$1" = package ]; then
  cpack --config "$3/CPackConfig.cmake" -B packages
  depends=$(dpkg-deb --field packages/ssvm_*.deb Depends)
  [[ $depends == *libhdf5* && $depends == *libtbb* && $depends != *mpi* ]]
  [[ $(dpkg-deb --field packages/ssvm-mpi_*.deb Depends) == *libopenmpi* ]]
  apt-get install --simulate "$PWD"/packages/*.deb >/dev/null
  dpkg-deb --extract packages/ssvm_*.deb staged
  mv staged/usr "moved here"
  if grep -rlF "$3" "moved here"; then exit 1; fi
  prefix="$scratch/moved here"
  PATH="$prefix/bin:$PATH"
else
  micromamba create -qy -p "$scratch/environment" -f "$source/environment.yml"
  set +u # for the environment's own scripts
  eval "$(micromamba shell activate -s bash "$scratch/environment")"
  set -u
  # A library of the system's would hide one that the environment lacks, or has in a version that the build rejects.
  CMAKE_BUILD_PARALLEL_LEVEL=$(nproc) PKG_CONFIG_LIBDIR="$CONDA_PREFIX/lib/pkgconfig" \
    pip install --no-build-isolation --no-index -C 'cmake.define.CMAKE_IGNORE_PREFIX_PATH=/;/usr;/usr/local' \
    "git+file://$source"
  python -B -m pytest -q "$source/tests/python"
  prefix=$(python -c 'import ssvm; print(*ssvm.__path__)')
  [ -f "$prefix/py.typed" ]
  [ "$(ssvm --version)" = "ssvm $(python -c 'import importlib.metadata as m; print(m.version("ssvm"))')" ]
fi
unset SSVM_PLUGIN_PATH

all_converged() {
  local trials
  trials=$(ssvm show "$1" --format csv | tail -n +2)
  [ -n "$trials" ] && ! grep -v ',converged,' <<<"$trials"
}

ssvm run "$source/experiments/demo.ini" --set objective.c=0.1 --out demo
all_converged demo

for kind in features loss oracle kernel structure; do
  ssvm plugin new $kind my-$kind
  (
    cd my-$kind
    [ "$kind $1" != "oracle package" ] || export CXX=clang++-19
    cmake -B build
    cmake --build build
    ssvm plugin check experiment.ini --plugin-dir build
    ssvm run experiment.ini --plugin-dir build
    all_converged results/my-$kind
  )
done

# A project in plain C needs no C++ compiler.
mkdir c
cat >c/CMakeLists.txt <<CMAKE
cmake_minimum_required(VERSION 3.20)
project(plain C)
find_package(ssvm REQUIRED)
ssvm_add_plugin(plain "$source/tests/fixtures/plain_c.c")
CMAKE
cmake -S c -B c/build -DCMAKE_PREFIX_PATH="$prefix"
cmake --build c/build
ssvm plugin check "$source/tests/cases/multiclass-costs.ini" --set oracle.name=plain-c --plugin-dir c/build

cmake -S "$source/examples" -B examples -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_BUILD_TYPE=Release
cmake --build examples --parallel "$(nproc)"
for example in chain-oracle classic-multiclass; do
  ssvm plugin check "$source/examples/$example/experiment.ini" --plugin-dir examples
  ssvm run "$source/examples/$example/experiment.ini" --plugin-dir examples --out $example
  all_converged $example
done
[[ $(ssvm show classic-multiclass) == *' 2.202385 '* ]]
[[ $(examples/train_and_predict | tr '\n' ' ') == 'converged, gap '*' noun verb verb noun ' ]]
