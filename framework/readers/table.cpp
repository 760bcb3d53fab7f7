#include "readers/table.hpp"

#include <ssvm/labels.hpp>
#include <utility>

#include "readers/builder.hpp"
#include "readers/table_columns.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

constexpr std::size_t absent = ColumnIndex::absent;

/// Sees to it that no 1,200 is read as 1.2 unless the file shows that its comma is a decimal mark.
class DecimalMarks {
 public:
  explicit DecimalMarks(const TextTable& table) : table_(table), has_whole_(table.width()), doubts_(table.width()) {}

  /// A cell that `may_be_a_set`, as 1,2 is, proves nothing.
  void see(const std::string& cell, std::size_t column, std::size_t line, bool may_be_a_set = false) {
    if (table_.separator == ',' || table_.decimal != "auto") return;
    const std::size_t at = cell.find_first_of(".,");
    if (at == std::string::npos) {
      has_whole_[column] = true;
      return;
    }
    if (mark_ == 0) mark_ = cell[at];
    if (mark_ != cell[at]) {
      refuse(
          "{}: {} is ambiguous, since earlier numbers have '{}' as their decimal mark; set data.decimal to point or "
          "comma",
          table_.where(line), cite(cell), mark_);
    }
    if (is_proven_) return;
    if (groups_thousands(cell, mark_) || (may_be_a_set && mark_ == ',')) {
      if (doubts_[column].empty()) doubts_[column] = fmt::format("{}: {}", table_.where(line), cite(cell));
    } else {
      is_proven_ = true;
    }
  }

  /// Adds the file's mark to those that are `known` to be decimal, or refuses.
  void settle(std::string& known) const {
    if (mark_ == 0 || known.find(mark_) != std::string::npos) return;
    for (std::size_t c = 0; c < doubts_.size() && !is_proven_; ++c) {
      // A point is the usual decimal mark beside tabs, and a fixed format gives it to every number.
      if (doubts_[c].empty() || (mark_ == '.' && table_.separator != ';' && !has_whole_[c])) continue;
      refuse(
          "{} is ambiguous: its '{}' may be a decimal mark, or may separate thousands or labels; set data.decimal to "
          "point or comma, or features.name for sets of labels",
          doubts_[c], mark_);
    }
    known += mark_;
  }

 private:
  const TextTable& table_;
  std::vector<bool> has_whole_;
  std::vector<std::string> doubts_;  // the first in each column
  char mark_ = 0;
  bool is_proven_ = false;
};

class RowReader {
 public:
  RowReader(const TextTable& table, const Schema& schema, Purpose purpose, bool is_task_known)
      : table_(table),
        schema_(schema),
        purpose_(purpose),
        is_task_known_(is_task_known),
        feature_at_(table.width(), absent),
        marks_(table),
        builder_(table.source, "name", schema.has_single_lines) {
    std::uint64_t id = 1;
    for (const TableColumn& column : schema.columns) {
      first_ids_.push_back(id);
      if (column.is_text) builder_.data.one_hot_ids.emplace_back(id, id + column.categories.size());
      id += column.is_text ? column.categories.size() : 1;
    }
    const ColumnIndex index(table);
    const bool is_named =
        std::ranges::any_of(schema.columns, [](const TableColumn& column) { return !to_number(column.name); });
    const bool has_names = table.has_header ? is_named || index.find(schema.columns[0].name) != absent
                                            : !is_named && table.width() == schema.fields;
    if (has_names || !schema.example.empty()) {
      match_names(index);
    } else {
      match_positions();
    }
    if (purpose != Purpose::training) return;
    weight_ = index.find(schema.weight);
    group_ = index.find(schema.group);
  }

  void take(const TextRow& row) {
    if (row.columns || !csv::is_blank(row)) {
      // Predictions must line up with the rows, so only the blank ones below a labelled table are padding.
      for (const TextRow& blank : std::exchange(blanks_, {})) read(blank);
      read(row);
    } else if (purpose_ == Purpose::predicting) {
      label_ == absent ? read(row) : blanks_.push_back(row);
    }
  }

  Dataset finish(std::string& decimal_marks) && {
    marks_.settle(decimal_marks);
    Dataset data = std::move(builder_).finish();
    if (data.size() == 0 && unlabelled_ > 0) {
      refuse("{}: the column to predict, {}, is empty in every row; see data.label", table_.where(table_.first_line),
             cite(schema_.label));
    }
    data.notes = table_.notes;
    const auto note = [&](std::size_t count, const char* noun, const char* treatment) {
      if (count > 0) data.notes.push_back(fmt::format("{}: {} {}", data.source, count_of(count, noun), treatment));
    };
    note(unlabelled_, "row", "with no label left out");
    note(missing_, "missing cell", "filled: a number with its column's training mean, a text with none of its values");
    if (schema_.has_label_sets == true) {
      data.kind = SSVM_LABEL_SETS;
    } else if (!table_.types.empty() && label_ != absent) {
      data.kind = table_.types[label_] == TextTable::Type::number ? SSVM_NUMBERS : SSVM_CLASSES;
    } else if (schema_.label_is_text) {
      data.kind = SSVM_CLASSES;
    }
    return data;
  }

 private:
  void read(const TextRow& row) {
    const std::optional<std::string> label = label_in(row);
    // A row cannot be left out of a sequence.
    if (!label && purpose_ != Purpose::predicting && example_ == absent) {
      ++unlabelled_;
      return;
    }
    if (example_ != absent && !row.at(example_).empty()) example_name_ = row.at(example_);
    if (example_ != absent && example_name_.empty())
      refuse("{}: the first row must name its example in the column {}", table_.where(row.line), cite(schema_.example));
    features_.clear();
    for (std::size_t k = 0; k < row.cells.size(); ++k) {
      if (feature_at_[row.column_of(k)] != absent) add_cell(row.cells[k], row.column_of(k), row.line);
    }
    builder_.rows.add(features_);
    builder_.add({table_.lines_before + row.line, label.value_or(""), example_name_, weight_in(row), group_in(row)});
  }

  std::string_view group_in(const TextRow& row) {
    if (group_ == absent) return {};
    const bool continues = example_ != absent && row.at(example_).empty();
    if (!table_.lacks(row.at(group_))) {
      group_name_ = row.at(group_);
    } else if (!continues) {
      refuse("{}: the row has no group in the column {}", table_.where(row.line), cite(schema_.group));
    }
    return group_name_;
  }

  std::optional<double> weight_in(const TextRow& row) {
    if (weight_ == absent) return row.weight;
    const std::string& cell = row.at(weight_);
    // Like its name, an example's weight need stand only in its first row.
    if (cell.empty() && example_ != absent && row.at(example_).empty()) return std::nullopt;
    const std::optional<double> weight = table_.number(cell);
    if (!weight) refuse("{}: the weight {} is not a finite number from 0 up", table_.where(row.line), cite(cell));
    marks_.see(cell, weight_, row.line);
    return weight;
  }

  std::optional<std::string> label_in(const TextRow& row) {
    if (label_ == absent) return "";
    const std::string& cell = row.at(label_);
    const bool has_sets = schema_.has_label_sets == true;
    if ((cell.empty() && has_sets) || (cell == "None" && schema_.label_is_text)) return cell;
    const bool may_be_label = cell == unknown_label || (cell == schema_.unknown && !cell.empty());
    if (may_be_label && example_ != absent && !schema_.has_single_lines) return cell;
    if (table_.lacks(cell)) return std::nullopt;
    const std::optional<std::string> number = has_sets ? std::nullopt : table_.plain(cell);
    if (number && !schema_.label_is_text)
      marks_.see(cell, label_, row.line, !is_task_known_ && table_.separator != ';');
    return number.value_or(cell);
  }

  void add_cell(const std::string& cell, std::size_t at, std::size_t line) {
    const TableColumn& column = schema_.columns[feature_at_[at]];
    const std::uint64_t id = first_ids_[feature_at_[at]];
    const auto category = std::ranges::lower_bound(column.categories, cell);
    if (category != column.categories.end() && *category == cell) {
      features_.push_back({id + (category - column.categories.begin()), 1});
    } else if (const std::optional<double> value = column.is_text ? std::nullopt : table_.number(cell)) {
      marks_.see(cell, at, line);
      features_.push_back({id, *value});
    } else if (table_.lacks(cell)) {
      ++missing_;
      if (!column.is_text) features_.push_back({id, NAN});
    } else if (column.is_text) {
      features_.push_back({hash(cell, id) | 1ULL << 63U, 1});  // one that training never saw
    } else {
      refuse(
          "{}: {} in the numeric column {} is not a plain, finite number; write a missing value as NA or leave it "
          "empty",
          table_.where(line), cite(cell), cite(column.name));
    }
  }

  void match_names(const ColumnIndex& index) {
    const auto require = [&](const std::string& name) {
      const std::size_t found = index.find(name);
      if (found == absent)
        refuse("{}: the training file's column {} is missing", table_.where(table_.first_line), cite(name));
      return found;
    };
    label_ = index.find(schema_.label);
    if (!schema_.example.empty()) example_ = require(schema_.example);
    for (std::size_t c = 0; c < schema_.columns.size(); ++c) feature_at_[require(schema_.columns[c].name)] = c;
  }

  /// With no names to go by, the file must hold just the features, in order, and perhaps the label in its place.
  void match_positions() {
    const std::size_t count = schema_.columns.size();
    const std::size_t width = table_.width() - (table_.names.back().empty() ? 1 : 0);
    if (width != count && width != count + 1) {
      refuse(
          "{}: the table has {}, and with no header to match them by, it needs the training file's {}, or those and "
          "the label",
          table_.where(table_.first_line), count_of(width, "column"), count_of(count, "feature column"));
    }
    label_ = width == count ? absent : schema_.columns_before_label;
    for (std::size_t c = 0; c < count; ++c) feature_at_[c + (c >= label_ ? 1 : 0)] = c;
  }

  const TextTable& table_;
  const Schema& schema_;
  Purpose purpose_;
  bool is_task_known_;
  std::vector<std::size_t> feature_at_;  // for each of the table's columns, its place in the schema's
  std::vector<std::uint64_t> first_ids_;
  std::size_t label_ = absent, example_ = absent, weight_ = absent, group_ = absent;
  std::size_t unlabelled_ = 0, missing_ = 0;
  std::string example_name_, group_name_;
  DecimalMarks marks_;
  std::vector<TextRow> blanks_;
  std::vector<Feature> features_;
  DatasetBuilder builder_;
};

}  // namespace

Dataset read_table(const TextTable& table, Schema& schema, Purpose purpose) {
  if (table.width() == 0) return {.source = table.source};
  const bool is_task_known = schema.has_label_sets.has_value();
  const auto notes = purpose == Purpose::training ? settle_columns(table, schema) : std::vector<std::string>();
  RowReader reader(table, schema, purpose, is_task_known);
  table.for_each_row([&](const TextRow& row) { reader.take(row); });
  Dataset data = std::move(reader).finish(schema.decimal_marks);
  data.notes.insert(data.notes.end(), notes.begin(), notes.end());
  constexpr std::size_t few_cells = 10'000'000;
  const std::size_t cells = data.lines() * schema.columns.size();
  data.is_table = true;
  data.is_usually_scaled = table.types.empty() || cells <= std::max(few_cells, 10 * data.rows.values().size());
  return data;
}

}  // namespace ssvm
