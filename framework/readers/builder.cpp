#include "readers/builder.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {

void DatasetBuilder::add(const Line& line) {
  if (data.lines() == 0) data.grouped = !line.example.empty();
  if (data.grouped == line.example.empty()) {
    refuse("{}:{}: either every line has a {} or none does, and line {} has {}", data.source, line.number,
           example_noun_, data.line_numbers.front(), data.grouped ? "one" : "none");
  }
  const bool continues = data.grouped && data.lines() > 0 && data.example_names.back() == line.example;
  if (!continues) {
    start_example(line);
  } else if (line.weight && *line.weight != data.weight(data.size())) {
    refuse("{}:{}: the weight is {}, but an example has only one, and its first line gives {}", data.source,
           line.number, *line.weight, data.weight(data.size()));
  }
  data.add_line(line.label, line.number);
}

void DatasetBuilder::start_example(const Line& line) {
  data.end_example();
  if (line.weight || !data.weights.empty()) {
    data.weights.resize(data.size(), 1);
    data.weights.push_back(line.weight.value_or(1));
  }
  if (!data.grouped) return;
  const auto [earlier, is_new] = first_line_of_.emplace(line.example, line.number);
  if (!is_new) {
    refuse(
        "{0}:{1}: {2} {3} was already used from line {4}; keep an example's lines together, and give each example its "
        "own {2}",
        data.source, line.number, example_noun_, cite(line.example), earlier->second);
  }
  data.example_names.emplace_back(line.example);
}

Dataset DatasetBuilder::finish() && {
  data.end_example();
  data.rows = std::move(rows).finish();
  return std::move(data);
}

}  // namespace ssvm
