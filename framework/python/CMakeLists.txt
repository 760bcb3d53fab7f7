# The package is laid out as build/python/ssvm, with the program and the plugins inside it, as pip installs it.
set(package ${PROJECT_BINARY_DIR}/python/ssvm)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(ssvm_python NO_EXTRAS ${sources})
set_target_properties(ssvm_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(ssvm_python PRIVATE SSVM_VERSION="${PROJECT_VERSION}")
target_link_libraries(ssvm_python PRIVATE ssvm_checker ssvm_trial)
add_dependencies(ssvm_python ssvm_product)

file(MAKE_DIRECTORY ${package})
file(GLOB scripts CONFIGURE_DEPENDS ssvm/*.py ssvm/*.pyi ssvm/py.typed)
foreach(target IN LISTS scripts ITEMS ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/lib)
  cmake_path(GET target FILENAME name)
  file(CREATE_LINK ${target} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS ssvm_python LIBRARY DESTINATION .)
endif()
