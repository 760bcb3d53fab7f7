# The examples of docs/plugins.md and docs/library.md, as a project of their own against an installed ssvm.
cmake_minimum_required(VERSION 3.20)
project(ssvm_examples C CXX)
if(NOT TARGET ssvm::plugin)
  find_package(ssvm REQUIRED)
endif()

ssvm_add_plugin(plain_chain chain-oracle/plain_chain.cpp)
ssvm_add_plugin(tutorial classic-multiclass/tutorial.cpp)

add_executable(train_and_predict library/main.cpp)
target_link_libraries(train_and_predict PRIVATE ssvm::ssvm)
