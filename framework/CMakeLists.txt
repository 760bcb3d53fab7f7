# What a plugin needs: headers, and no library.
add_library(ssvm_plugin INTERFACE)
add_library(ssvm::plugin ALIAS ssvm_plugin)
target_include_directories(ssvm_plugin INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:include>)
target_compile_features(ssvm_plugin INTERFACE cxx_std_20)

add_library(ssvm_csv INTERFACE)
target_include_directories(ssvm_csv INTERFACE .)
target_link_libraries(ssvm_csv INTERFACE ssvm_plugin ${CSV_LIBRARY})

# Each folder is a library that links only to the folders that it may use.
function(ssvm_add_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;NEEDS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(TRANSFORM arg_USES PREPEND ssvm_)
  add_library(ssvm_${folder} STATIC ${sources})
  target_include_directories(ssvm_${folder} PUBLIC .)
  target_compile_definitions(ssvm_${folder} PRIVATE SSVM_VERSION="${PROJECT_VERSION}")
  target_link_libraries(ssvm_${folder} PUBLIC ${arg_USES} PRIVATE ${arg_NEEDS})
endfunction()

ssvm_add_folder(support USES plugin NEEDS TBB::tbb)
target_link_libraries(ssvm_support PUBLIC fmt::fmt PkgConfig::XXHASH)
ssvm_add_folder(data USES support NEEDS ssvm_csv Boost::iostreams)
ssvm_add_folder(scoring USES data NEEDS highway)
ssvm_add_folder(host USES scoring NEEDS Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(ssvm_host PRIVATE BOOST_DLL_USE_STD_FS SSVM_PLUGIN_FOLDER="${SSVM_PLUGIN_FOLDER}")
ssvm_add_folder(learners USES host)
ssvm_add_folder(store USES scoring NEEDS HDF5::HDF5)
ssvm_add_folder(experiment USES learners store NEEDS Boost::headers highway)
ssvm_add_folder(report USES store NEEDS nlohmann_json::nlohmann_json)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(ssvm_cli ${cli_sources})
set_target_properties(ssvm_cli PROPERTIES OUTPUT_NAME ssvm)
target_compile_definitions(ssvm_cli PRIVATE SSVM_VERSION="${PROJECT_VERSION}")
target_link_libraries(ssvm_cli PRIVATE ssvm_experiment ssvm_report Boost::program_options)
add_dependencies(ssvm_cli ssvm_plugins)
