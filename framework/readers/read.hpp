#pragma once

#include <string>

#include "data/dataset.hpp"
#include "readers/format.hpp"

namespace ssvm {

struct DataFiles {
  std::string examples;
  std::string edges = {};
};

Dataset read_data(const DataFiles& files, Schema& schema, Purpose purpose);

/// The format of a file that opens with this text, given the model's. Refuses one that the model cannot read.
const Format& format_of_later_file(std::string_view text, const std::string& source, const Schema& schema);

/// Of a file whose format is known. It may hold no example.
Dataset read_part(TextFile& file, Schema& schema, Purpose purpose, bool has_edges = false);
[[noreturn]] void refuse_empty(const std::string& name);

}  // namespace ssvm
