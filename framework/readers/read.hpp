#pragma once

#include <string>

#include "data/dataset.hpp"
#include "readers/schema.hpp"
#include "readers/text_file.hpp"

namespace ssvm {

struct DataFiles {
  std::string examples;
  std::string edges = {};
};

enum class Purpose : std::uint8_t {
  training,    // settles the schema
  measuring,   // CSV rows with no label are left out, as in training
  predicting,  // every row is kept
};

Dataset read_data(const DataFiles& files, Schema& schema, Purpose purpose);

/// Of a file whose format is known. It may hold no example.
Dataset read_part(TextFile& file, Schema& schema, Purpose purpose, bool has_edges = false);
[[noreturn]] void refuse_empty(const std::string& name);

}  // namespace ssvm
