# All that ssvm needs, from conda-forge and with no root. docs/library.md has the commands.
name: ssvm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - make
  - ninja
  - pkgconf
  - eigen
  - fmt
  - hdf5
  - icu
  - libboost-devel
  - libhwy
  - libiconv
  - nlohmann_json
  - tbb-devel
  - xxhash
  - openmpi
  - gnuplot
  - python>=3.11
  - pip
  - pybind11
  - scikit-build-core
  - scikit-learn
  # For the tests, and for reading results.
  - h5py
  - pandas
  - pytest
