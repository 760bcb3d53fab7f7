# Built-in plugins use the public headers and are loaded like any other.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${SSVM_PLUGIN_FOLDER})
add_custom_target(ssvm_plugins)
set(CMAKE_UNITY_BUILD OFF) # each is one file already

function(built_in folder)
  foreach(name ${ARGN})
    ssvm_add_plugin(${folder}_${name} ${folder}/${name}.cpp)
    add_dependencies(ssvm_plugins ${folder}_${name})
    install(TARGETS ${folder}_${name} LIBRARY DESTINATION ${SSVM_PLUGIN_FOLDER})
  endforeach()
endfunction()

built_in(features alignment binary chain dependency grammar graph multiclass multilabel pointwise_ranking ranking regression
                  segments signed_multiclass subset taxonomy)
built_in(losses average_precision cost_matrix epsilon_insensitive f1 hamming mean_hamming missed swapped_pairs tree zero_one)
built_in(oracles cky eisner elimination enumerate gotoh interleaving label_sets loopy second_order semi_markov
                 sorting spanning_tree viterbi)
built_in(kernels of_entries of_products subsequence)

add_library(max_plus OBJECT oracles/max_plus.cpp)
target_include_directories(max_plus PRIVATE oracles)
target_link_libraries(max_plus PUBLIC highway ssvm::plugin)
add_library(forward_backward OBJECT oracles/forward_backward.cpp)
target_include_directories(forward_backward PRIVATE oracles)
target_link_libraries(forward_backward PUBLIC highway ssvm::plugin)
add_library(min_cut OBJECT oracles/min_cut.cpp)
target_link_libraries(min_cut PUBLIC Boost::headers ssvm::plugin)
target_link_libraries(oracles_elimination PRIVATE max_plus min_cut)
target_link_libraries(oracles_loopy PRIVATE max_plus min_cut)
target_link_libraries(oracles_second_order PRIVATE max_plus)
target_link_libraries(oracles_viterbi PRIVATE max_plus forward_backward)

add_library(tiles OBJECT kernels/tiles.cpp)
target_include_directories(tiles PRIVATE kernels)
target_link_libraries(tiles PUBLIC highway ssvm::plugin)
target_link_libraries(kernels_of_entries PRIVATE tiles)
target_link_libraries(kernels_of_products PRIVATE tiles)
