#include "readers/builder.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {

void DatasetBuilder::add(Line line) {
  if (data.lines() == 0) has_names_ = !line.example.empty();
  if (has_names_ == line.example.empty()) {
    refuse("{}:{}: either every line has a {} or none does, and line {} has {}", data.source, line.number,
           example_noun_, data.line_numbers.front(), has_names_ ? "one" : "none");
  }
  data.grouped = has_names_ && !has_single_lines_;
  if (has_single_lines_ && line.group.empty()) line.group = line.example;
  const bool continues = data.grouped && data.lines() > 0 && data.example_names.back() == line.example;
  if (!continues) {
    start_example(line);
  } else if (line.weight && *line.weight != data.weight(data.size())) {
    refuse("{}:{}: the weight is {}, but an example has only one, and its first line gives {}", data.source,
           line.number, *line.weight, data.weight(data.size()));
  } else if (!line.group.empty() && number_of(line.group) != data.groups.back()) {
    refuse("{}:{}: the group is {}, but the example started in another", data.source, line.number, cite(line.group));
  }
  data.add_line(line.label, line.number);
}

void DatasetBuilder::start_example(const Line& line) {
  data.end_example();
  if (line.weight || !data.weights.empty()) {
    data.weights.resize(data.size(), 1);
    data.weights.push_back(line.weight.value_or(1));
  }
  if (!line.group.empty()) data.groups.push_back(number_of(line.group));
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

std::size_t DatasetBuilder::number_of(std::string_view group) {
  return group_numbers_.emplace(group, group_numbers_.size()).first->second;
}

Dataset DatasetBuilder::finish() && {
  data.end_example();
  data.rows = std::move(rows).finish();
  return std::move(data);
}

}  // namespace ssvm
