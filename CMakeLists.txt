cmake_minimum_required(VERSION 3.25)
project(ssvm VERSION 0.3.0 DESCRIPTION "Experiments with structured-output SVMs" LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of a file's compile time goes into the headers that it shares with its neighbours.
option(CMAKE_UNITY_BUILD "Compile each folder as one file" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# Designated initializers leave out members on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers)
# GCC 12 sees overlaps inside std::string that cannot happen (its bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# Clang warns of a deprecated function inside libstdc++ 12's own std::stable_sort.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

# The build tree is laid out like an installation, so the program finds its plugins the same way in both.
set(SSVM_PLUGIN_FOLDER lib/ssvm/plugins)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(Boost 1.74 REQUIRED COMPONENTS iostreams program_options)
# Eigen 5 rejects a request for 3.4, and 3.4 one for a range, so the version is checked afterwards.
find_package(Eigen3 REQUIRED NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "ssvm needs Eigen 3.4 or later, and found ${Eigen3_VERSION}")
endif()
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(Iconv REQUIRED)
find_package(ICU REQUIRED COMPONENTS i18n uc)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(TBB REQUIRED)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
pkg_check_modules(HWY REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
option(SSVM_PYTHON "Build the Python package" OFF)
if(SSVM_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 REQUIRED)
endif()

add_library(highway INTERFACE)
target_link_libraries(highway INTERFACE PkgConfig::HWY)
# Three builds of each inner loop on x86: AVX-512, AVX2, and one for the rest. Arm gets NEON alone, since the loops
# keep vectors in arrays, which SVE's cannot form.
set(SSVM_HIGHWAY_TARGETS "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_compile_definitions(highway INTERFACE ${SSVM_HIGHWAY_TARGETS})

include(cmake/SsvmAddPlugin.cmake)
add_subdirectory(framework)
add_subdirectory(plugins)
include(cmake/Install.cmake)

option(BUILD_TESTING "Build the tests" ON)
option(SSVM_BENCHMARKS "Build the benchmarks and their peers" OFF)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
