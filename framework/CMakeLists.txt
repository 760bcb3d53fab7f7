# What a plugin needs: headers, and no library.
add_library(ssvm_plugin INTERFACE)
add_library(ssvm::plugin ALIAS ssvm_plugin)
target_include_directories(ssvm_plugin INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:include>)
target_compile_features(ssvm_plugin INTERFACE cxx_std_20)

# A folder may include its own headers, those of the folders that it uses, and whatever those may.
function(ssvm_allow_includes folder)
  set(allowed ${folder})
  foreach(used IN LISTS ARGN)
    get_directory_property(inherited may_use_${used})
    list(APPEND allowed ${inherited})
  endforeach()
  set_property(DIRECTORY PROPERTY may_use_${folder} ${allowed})
  set_property(DIRECTORY APPEND_STRING PROPERTY folder_uses "set(may_use_${folder} ${allowed})\n")
endfunction()

# Each folder is a library that links only to the folders that it may use.
function(ssvm_add_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;NEEDS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX /mpi/mpi.cpp$) # a module of its own
  ssvm_allow_includes(${folder} ${arg_USES})
  list(TRANSFORM arg_USES PREPEND ssvm_)
  add_library(ssvm_${folder} STATIC ${sources})
  target_include_directories(ssvm_${folder} PUBLIC .)
  target_compile_definitions(ssvm_${folder} PRIVATE SSVM_VERSION="${PROJECT_VERSION}")
  target_link_libraries(ssvm_${folder} PUBLIC ${arg_USES} PRIVATE ${arg_NEEDS})
endfunction()

ssvm_add_folder(support USES plugin NEEDS TBB::tbb Iconv::Iconv ICU::i18n ICU::uc)
target_link_libraries(ssvm_support PUBLIC fmt::fmt PkgConfig::XXHASH)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize=thread)
  # Half of TBB is in its headers and half in its library, so ThreadSanitizer would misjudge it.
  set_source_files_properties(support/parallel.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
endif()
ssvm_add_folder(data USES support)
ssvm_add_folder(readers USES data NEEDS Boost::iostreams nlohmann_json::nlohmann_json)
ssvm_add_folder(scoring USES data NEEDS highway Eigen3::Eigen)
# Highway includes these files again for each instruction set.
set_source_files_properties(scoring/simd.cpp scoring/panels.cpp scoring/kernels/kernel_simd.cpp
                            learners/qp/pair_steps.cpp learners/newton/projection.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
ssvm_add_folder(host USES scoring NEEDS Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(ssvm_host PRIVATE BOOST_DLL_USE_STD_FS SSVM_PLUGIN_FOLDER="${SSVM_PLUGIN_FOLDER}")
ssvm_add_folder(search USES host)
ssvm_add_folder(checker USES search)
ssvm_add_folder(learners USES search NEEDS Eigen3::Eigen highway)
ssvm_add_folder(model USES learners NEEDS Boost::headers Eigen3::Eigen)
ssvm_add_folder(store USES model readers NEEDS HDF5::HDF5)
ssvm_add_folder(settings USES store NEEDS Boost::headers)
ssvm_add_folder(trial USES settings NEEDS highway)
ssvm_add_folder(sweep USES trial NEEDS Boost::headers)
target_compile_definitions(ssvm_sweep PRIVATE BOOST_DLL_USE_STD_FS)
ssvm_add_folder(report USES sweep NEEDS Boost::headers nlohmann_json::nlohmann_json)
file(READ report/page.html page)
file(CONFIGURE OUTPUT generated/page.html.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.html)
target_include_directories(ssvm_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

ssvm_allow_includes(cli checker report)
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(ssvm_cli ${cli_sources})
set_target_properties(ssvm_cli PROPERTIES OUTPUT_NAME ssvm)
target_compile_definitions(ssvm_cli PRIVATE SSVM_VERSION="${PROJECT_VERSION}")
target_link_libraries(ssvm_cli PRIVATE ssvm_checker ssvm_report Boost::program_options)

ssvm_allow_includes(api trial)
add_library(ssvm_library SHARED api/machine.cpp)
add_library(ssvm::ssvm ALIAS ssvm_library)
set_target_properties(ssvm_library PROPERTIES OUTPUT_NAME ssvm SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(ssvm_library PUBLIC ssvm_plugin PRIVATE ssvm_trial)

ssvm_allow_includes(python checker trial)

get_directory_property(folder_uses folder_uses)
configure_file(../cmake/check_includes.cmake ${PROJECT_BINARY_DIR}/check_includes.cmake @ONLY)

add_custom_target(ssvm_product DEPENDS ssvm_cli ssvm_library ssvm_plugins)

if(SSVM_PYTHON)
  add_subdirectory(python)
endif()

if(MPI_FOUND)
  add_library(ssvm_mpi MODULE sweep/mpi/mpi.cpp)
  set_target_properties(ssvm_mpi PROPERTIES PREFIX "" OUTPUT_NAME mpi LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ssvm)
  target_include_directories(ssvm_mpi PRIVATE .)
  target_link_libraries(ssvm_mpi PRIVATE MPI::MPI_CXX)
  install(TARGETS ssvm_mpi LIBRARY DESTINATION lib/ssvm COMPONENT mpi)
  add_dependencies(ssvm_product ssvm_mpi)
endif()
