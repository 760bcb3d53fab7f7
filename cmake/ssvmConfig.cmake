# Gives ssvm_add_plugin(NAME SOURCE...), the headers as ssvm::plugin, and the library as ssvm::ssvm.
include("${CMAKE_CURRENT_LIST_DIR}/ssvmTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/SsvmAddPlugin.cmake")
