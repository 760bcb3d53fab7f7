#pragma once

#include <string>
#include <vector>

#include "data/dataset.hpp"

namespace ssvm {

/// How files become examples. Reading the training file settles it; a model keeps it for later files.
struct Schema {
  std::string format = "auto";
  std::string encoding = "utf-8";
};

struct DataFiles {
  std::string examples;
};

Dataset read_training(const DataFiles& files, Schema& schema);
Dataset read_like_training(const DataFiles& files, Schema schema);

}  // namespace ssvm
