find_package(GTest REQUIRED)
include(GoogleTest)
# Tests do little work of their own, and compile three times as fast like this.
add_compile_options(-O0)

if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  add_compile_definitions(SSVM_SANITIZED)
endif()

add_library(harness STATIC harness/harness.cpp)
target_include_directories(harness PUBLIC .)
target_link_libraries(harness PUBLIC ssvm_support GTest::gmock_main)
target_compile_definitions(harness PRIVATE SSVM_SOURCE="${PROJECT_SOURCE_DIR}" SSVM_BUILD="${PROJECT_BINARY_DIR}")

add_library(trial_harness STATIC harness/optima.cpp harness/outputs.cpp harness/trials.cpp harness/samples.cpp)
target_link_libraries(trial_harness PUBLIC harness ssvm_sweep)

# One program per folder, linked to that folder's library and what lies under it.
function(test_folder folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE harness ${ARGN})
  add_dependencies(test_${folder} ssvm_product)
  gtest_discover_tests(test_${folder} TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
endfunction()

test_folder(data ssvm_data)
test_folder(readers ssvm_readers)
test_folder(scoring ssvm_host highway)
test_folder(search ssvm_search)
test_folder(model ssvm_model)
test_folder(store ssvm_store)
test_folder(settings ssvm_settings)
test_folder(report ssvm_report)
test_folder(learners trial_harness)
test_folder(sweep trial_harness ssvm_report)
test_folder(plugins trial_harness)
test_folder(checker trial_harness ssvm_checker)
test_folder(cli trial_harness nlohmann_json::nlohmann_json)

add_subdirectory(fixtures)

if(CMAKE_BUILD_TYPE STREQUAL Release)
  # Debian's own Python is the one that has its scikit-learn.
  add_test(NAME metrics.EqualScikitLearns COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/metrics/against_peers.py
                                                  $<TARGET_FILE:ssvm_cli>)
  add_test(NAME install.FromThePackage COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/use_installed.sh package ${PROJECT_SOURCE_DIR}
                                               ${PROJECT_BINARY_DIR})
  add_test(NAME portability.TheVectorCodeCompilesForArm64
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/portability/compile_for_arm64.sh ${PROJECT_SOURCE_DIR} -D${SSVM_HIGHWAY_TARGETS})
endif()
if(SSVM_PYTHON)
  set(environment PYTHONPATH=set:${PROJECT_BINARY_DIR}/python)
  if(CMAKE_CXX_FLAGS MATCHES -fsanitize=address)
    # The interpreter is not sanitized, so the runtime must come first, with the library whose throws it intercepts.
    foreach(library libasan.so libstdc++.so)
      execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library} OUTPUT_VARIABLE path
                      OUTPUT_STRIP_TRAILING_WHITESPACE)
      list(APPEND environment LD_PRELOAD=path_list_append:${path})
    endforeach()
    # Nor does it free its memory when it exits.
    list(APPEND environment ASAN_OPTIONS=path_list_append:detect_leaks=0)
  endif()
  file(GLOB suites CONFIGURE_DEPENDS python/test_*.py)
  foreach(suite IN LISTS suites)
    cmake_path(GET suite STEM name)
    add_test(NAME python.${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q ${suite})
    set_tests_properties(python.${name} PROPERTIES ENVIRONMENT_MODIFICATION "${environment}")
  endforeach()
  # pytest ends with 5 where their framework is missing. `./run networks` runs them.
  set_tests_properties(python.test_torch python.test_jax PROPERTIES SKIP_RETURN_CODE 5)
endif()
if(SSVM_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
