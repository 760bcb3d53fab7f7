// Lines of `LABEL <tab> NAME[:VALUE] <tab> ...`, with a blank line after each sequence. A feature's id is the hash of
// its name, in which a backslash escapes a colon or itself.
#include <set>
#include <ssvm/labels.hpp>

#include "readers/format.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

constexpr std::string_view weight_mark = "@weight:";

/// Puts the text up to the first colon that is not escaped into `name`, and returns the rest.
std::string_view take_name(std::string_view field, std::string& name) {
  name.clear();
  while (!field.empty() && !field.starts_with(':')) {
    if (field.starts_with("\\:") || field.starts_with("\\\\")) field.remove_prefix(1);
    name += field.front();
    field.remove_prefix(1);
  }
  return field;
}

bool is_spoilt_number(std::string_view text) {
  return has_word("nan inf -inf infinity -infinity", lower_case(text)) ||
         (text.find_first_of("0123456789") != std::string_view::npos &&
          text.find_first_not_of("0123456789.,+-eE") == std::string_view::npos);
}

class Reader {
 public:
  Reader(const std::string& source, const Schema& schema)
      : data_{.source = source, .grouped = true}, has_weights_(schema.rules >= 3) {}

  void read(std::string_view line, std::size_t number) {
    if (trim(line).empty()) return data_.end_example();
    if (has_weights_ && line.starts_with(weight_mark))
      return take_weight(trim(line.substr(weight_mark.size())), number);
    const std::string_view label = line.substr(0, line.find('\t'));
    if (label.size() == line.size() && words(label).size() > 1)
      refuse("{}:{}: expected tabs between the label and its attributes", data_.source, number);
    const std::string_view after_colon = take_name(trim(label), name_);
    data_.add_line(name_.append(after_colon), number);
    row_.clear();
    for (line.remove_prefix(label.size()); !line.empty();) {
      line.remove_prefix(1);
      const std::string_view field = line.substr(0, line.find('\t'));
      if (!trim(field).empty()) add_attribute(trim(field), number);
      line.remove_prefix(field.size());
    }
    rows_.add(row_);
  }

  Dataset finish() && {
    data_.end_example();
    if (!data_.weights.empty()) data_.weights.resize(data_.size(), 1);
    data_.rows = std::move(rows_).finish();
    data_.attribute_names = std::make_shared<FeatureNames>(std::move(names_));
    if (stray_colons_ > 0) {
      data_.notes.push_back(
          Note::warning("{}:{}: a colon that no number follows is part of its attribute's name ({} in this file)",
                        data_.source, first_stray_colon_, count_of(stray_colons_, "time")));
    }
    return std::move(data_);
  }

 private:
  /// Of the sequence that it stands in, or before.
  void take_weight(std::string_view text, std::size_t number) {
    const std::optional<double> weight = to_number(text);
    if (!weight) refuse("{}:{}: the weight {} is not a finite number", data_.source, number, cite(text));
    data_.weights.resize(data_.size(), 1);
    data_.weights.push_back(*weight);
  }

  void add_attribute(std::string_view field, std::size_t number) {
    const std::string_view rest = take_name(field, name_);
    const std::optional<double> value = rest.empty() ? 1 : to_number(rest.substr(1));
    if (!value) {
      if (is_spoilt_number(rest.substr(1))) {
        refuse("{}:{}: the value in {} is not a finite number; write a colon in a name as \\:", data_.source, number,
               cite(field));
      }
      name_ += rest;
      if (stray_colons_ == 0) first_stray_colon_ = number;
      ++stray_colons_;
    }
    row_.push_back({hash(name_), value.value_or(1)});
    names_.try_emplace(row_.back().id, name_);
  }

  Dataset data_;
  bool has_weights_;
  RowCollector rows_;
  std::vector<Feature> row_;
  std::string name_;
  FeatureNames names_;
  std::size_t stray_colons_ = 0, first_stray_colon_ = 0;
};

Dataset read_crfsuite(TextFile& file, Schema& schema, Purpose /*purpose*/) {
  Reader reader(file.name(), schema);
  std::size_t number = file.line();
  for (std::string lines = file.next_lines(); !lines.empty(); lines = file.next_lines()) {
    for (std::string_view rest = lines; !rest.empty(); ++number) reader.read(take_line(rest), number);
  }
  return std::move(reader).finish();
}

bool is_crfsuite(const Sample& sample, const Schema& /*asked*/) {
  const auto is_attribute = [](const std::string& cell) {
    const std::size_t colon = cell.rfind(':');
    const bool has_value =
        colon != std::string::npos && !is_digits(cell.substr(0, 1)) && to_number(cell.substr(colon + 1));
    return has_value || (cell.size() > 1 && cell.find('=') != std::string::npos) || has_word("__BOS__ __EOS__", cell);
  };
  if (std::ranges::any_of(sample.lines, [](std::string_view line) { return line.starts_with(weight_mark); }))
    return true;
  if (!sample.has_tabs || std::ranges::none_of(sample.rows[0], is_attribute)) return false;
  std::set<std::string> firsts;
  std::set<std::string> others;
  std::ptrdiff_t lead = 0;  // of attributes over other cells
  for (const Sample::Cells& row : sample.rows) {
    firsts.insert(row[0]);
    others.insert(row.begin() + 1, row.end());
    for (const std::string& cell : std::span(row).subspan(1)) lead += is_attribute(cell) ? 1 : -1;
  }
  if (lead > 0 && firsts.size() > others.size())
    sample.refuse_both("crfsuite", "conll", "with the label first or last");
  return lead > 0;
}

}  // namespace

const Format crfsuite_format{
    .name = "crfsuite", .recognise = is_crfsuite, .read = read_crfsuite, .write = a_blank_line_after_each_example};

}  // namespace ssvm
