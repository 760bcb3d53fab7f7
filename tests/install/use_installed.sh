#!/usr/bin/env bash
# use_installed.sh package SOURCE BUILD   unpacks the .deb of that build
# use_installed.sh clone SOURCE           builds and installs a clone, then deletes the clone
# Either way the product is then moved, and used as its users would use it.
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
else
  git clone -q "file://$source" clone
  cmake -S clone -B clone/build -G Ninja -DBUILD_TESTING=OFF
  cmake --build clone/build --parallel "$(nproc)"
  cmake --install clone/build --prefix staged
  rm -rf clone
  mv staged "moved here"
fi
prefix="$scratch/moved here"
PATH="$prefix/bin:$PATH"
unset SSVM_PLUGIN_PATH

all_converged() { ! ssvm show "$1" --format csv | tail -n +2 | grep -v ',converged,'; }

ssvm run "$source/experiments/demo.ini" --set objective.c=0.1 --out demo
all_converged demo

for kind in features loss oracle structure; do
  ssvm plugin new $kind my-$kind
  (
    cd my-$kind
    [ $kind != oracle ] || export CXX=clang++-19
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
