#pragma once

#include <fmt/format.h>

#include "harness/harness.hpp"
#include "readers/read.hpp"

namespace ssvm::test {

/// A data set as a clean svmlight file, with | before each example.
inline std::string canonical(const Dataset& data) {
  std::string text;
  for (std::size_t line = 0; line < data.lines(); ++line) {
    text += fmt::format("{}{}", std::ranges::binary_search(data.example_start, line) ? "|" : " ", data.labels[line]);
    const RowView row = data.rows[line];
    for (std::size_t k = 0; k < row.size; ++k)
      text += fmt::format(" {}:{}", data.rows.ids()[row.column[k]], row.value[k]);
  }
  return text;
}

struct Reading : testing::Test {
  Dataset read(const std::string& bytes, const std::string& name) {
    schema = asked;
    return read_data({scratch.write(name, bytes)}, schema, Purpose::training);
  }
  std::string like_training(const std::string& bytes, Purpose purpose = Purpose::measuring) {
    return canonical(read_data({scratch.write("later", bytes)}, schema, purpose));
  }
  std::string refused(const std::string& bytes, const std::string& name) {
    return refusal([&] { read(bytes, name); });
  }

  Scratch scratch;
  Schema asked, schema;
};

}  // namespace ssvm::test
