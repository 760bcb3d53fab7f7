#include "readers/table.hpp"

#include <ssvm/labels.hpp>
#include <utility>

#include "readers/builder.hpp"
#include "readers/label_twins.hpp"
#include "readers/table_columns.hpp"
#include "readers/table_features.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

constexpr std::size_t absent = ColumnIndex::absent;

class RowReader {
 public:
  RowReader(const TextTable& table, const Schema& schema, Purpose purpose, bool is_task_known)
      : table_(table),
        schema_(schema),
        purpose_(purpose),
        is_task_known_(is_task_known),
        feature_at_(table.width(), absent),
        marks_(table),
        encoder_(table, schema, purpose, marks_),
        builder_(table.source, "name", schema.has_single_lines) {
    const ColumnIndex index(table);
    const bool is_named =
        std::ranges::any_of(schema.columns, [](const TableColumn& column) { return !to_number(column.name); });
    const bool has_names = table.has_header ? is_named || index.find(schema.columns[0].name) != absent
                                            : !is_named && table.width() == schema.fields;
    if (has_names || (table.has_labels && !schema.example.empty())) {
      match_names(index);
    } else {
      match_positions();
    }
    if (purpose != Purpose::training) return;
    weight_ = index.find(schema.weight);
    group_ = index.find(schema.group);
  }

  void take(const TextRow& row) {
    if (!table_.is_padding(row)) {
      // Predictions must line up with the rows, so only the blank ones below a labelled table are padding.
      for (const TextRow& blank : std::exchange(blanks_, {})) read(blank);
      read(row);
    } else if (purpose_ == Purpose::predicting) {
      if (label_ == absent && members_.empty()) {
        read(row);
      } else {
        blanks_.push_back(row);
      }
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
    data.field_facts = table_.field_facts;
    if (unlabelled_ > 0)
      data.notes.push_back(Note::warning("{}: {} with no label left out", data.source, count_of(unlabelled_, "row")));
    std::move(encoder_).describe(data);
    data.labels_are_codes =
        table_.has_declarations && label_ != absent && table_.type(label_) == TextTable::Type::category;
    if (schema_.has_label_sets == true) {
      data.kind = SSVM_LABEL_SETS;
      data.labelled = data.labelled || !members_.empty();
    } else if (table_.has_declarations && label_ != absent) {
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
    if (example_ != absent && !row.at(example_).empty()) example_name_ = row.at(example_).spelling();
    if (example_ != absent && example_name_.empty())
      refuse("{}: the first row must name its example in the column {}", table_.where(row.line), cite(schema_.example));
    features_.clear();
    for (std::size_t k = 0; k < row.cells.size(); ++k) {
      const std::size_t at = row.column_of(k);
      if (feature_at_[at] != absent) encoder_.add(row.cell(k), at, feature_at_[at], row.line, features_);
    }
    builder_.rows.add(features_);
    builder_.add({table_.lines_before + row.line, label.value_or(""), example_name_, weight_in(row), group_in(row)});
  }

  std::string_view group_in(const TextRow& row) {
    if (group_ == absent) return {};
    const bool continues = example_ != absent && row.at(example_).empty();
    if (!table_.lacks_text(row.at(group_), group_)) {
      group_name_ = row.at(group_).spelling();
    } else if (!continues) {
      refuse("{}: the row has no group in the column {}", table_.where(row.line), cite(schema_.group));
    }
    return group_name_;
  }

  std::optional<double> weight_in(const TextRow& row) {
    if (weight_ == absent) return row.weight;
    const Cell cell = row.at(weight_);
    // Like its name, an example's weight need stand only in its first row.
    if (cell.empty() && example_ != absent && row.at(example_).empty()) return std::nullopt;
    const std::optional<double> weight = table_.number(cell);
    if (!weight)
      refuse("{}: the weight {} is not a finite number from 0 up", table_.where(row.line), cite(cell.spelling()));
    marks_.see(cell.text, weight_, row.line);
    return weight;
  }

  /// None if a member's cell is missing.
  std::optional<std::string> set_in(const TextRow& row) const {
    std::vector<std::string> on;
    for (std::size_t m = 0; m < members_.size(); ++m) {
      if (members_[m] == absent) continue;
      const Cell cell = row.at(members_[m]);
      if (table_.lacks(cell, members_[m])) return std::nullopt;
      const std::optional<bool> is_on = truth_of(cell);
      if (!is_on) {
        refuse("{}: {} in the label column {} is none of 1, 0, -1, true, false, yes and no", table_.where(row.line),
               cite(cell.spelling()), cite(schema_.labels[m]));
      }
      if (!*is_on) continue;
      on.push_back(schema_.labels[m]);
      if (schema_.rules < 4) std::ranges::replace(on.back(), ',', ';');  // as such a model's labels are spelt
    }
    return set_of(on);
  }

  std::optional<bool> truth_of(Cell cell) const {
    if (const std::optional<double> number = table_.number(cell))
      return std::abs(*number) == 1 || *number == 0 ? std::optional(*number > 0) : std::nullopt;
    const std::string word = lower_case(cell.text);
    if (word == "true" || word == "yes") return true;
    return word == "false" || word == "no" ? std::optional(false) : std::nullopt;
  }

  std::optional<std::string> label_in(const TextRow& row) {
    if (!members_.empty()) return set_in(row);
    if (label_ == absent) return "";
    std::string cell = row.at(label_).spelling();
    const bool has_sets = schema_.has_label_sets == true;
    if ((cell.empty() && has_sets) || (cell == "None" && schema_.label_is_text)) return cell;
    if (example_ != absent && !schema_.has_single_lines) {
      // Plain text has no other way to leave a label unknown.
      if (cell.empty() && !table_.types.empty())
        return schema_.unknown.empty() ? std::string(unknown_label) : schema_.unknown;
      if (cell == unknown_label || (cell == schema_.unknown && !cell.empty())) return cell;
    }
    if (schema_.label_is_text && schema_.rules >= 4 ? table_.lacks_text({cell}, label_) : table_.lacks({cell}, label_))
      return std::nullopt;
    const std::optional<std::string> number = has_sets ? std::nullopt : table_.plain(cell);
    if (number && !schema_.label_is_text)
      marks_.see(cell, label_, row.line, !is_task_known_ && table_.separator != ';');
    return number.value_or(cell);
  }

  void match_names(const ColumnIndex& index) {
    const auto require = [&](const std::string& name) {
      const std::size_t found = index.find(name);
      const bool may_be_absent = !table_.objects.empty() && schema_.is_in_sparse_object(name);
      if (found == absent && !may_be_absent)
        refuse("{}: the training file's column {} is missing", table_.where(table_.first_line), cite(name));
      return found;
    };
    for (std::size_t c = 0; c < schema_.columns.size(); ++c) {
      if (const std::size_t at = require(schema_.columns[c].name); at != absent) feature_at_[at] = c;
    }
    if (!table_.has_labels) return;
    label_ = index.find(schema_.label);
    const auto is_there = [&](const std::string& name) { return index.find(name) != absent; };
    if (std::ranges::any_of(schema_.labels, is_there))
      std::ranges::transform(schema_.labels, std::back_inserter(members_), require);
    if (!schema_.example.empty()) example_ = require(schema_.example);
  }

  /// With no names to go by, the file must hold just the features, in order, and perhaps the label in its place.
  void match_positions() {
    const std::size_t count = schema_.columns.size();
    const std::size_t width = table_.width() - (table_.names.back().empty() ? 1 : 0);
    if (width != count && (width != count + 1 || !schema_.labels.empty())) {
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

  std::vector<std::size_t> members_;  // the columns of a set of labels
  std::size_t label_ = absent, example_ = absent, weight_ = absent, group_ = absent;
  std::size_t unlabelled_ = 0;
  std::string example_name_, group_name_;
  DecimalMarks marks_;
  TableFeatures encoder_;
  std::vector<TextRow> blanks_;
  std::vector<Feature> features_;
  DatasetBuilder builder_;
};

}  // namespace

Dataset read_table(const TextTable& table, Schema& schema, Purpose purpose) {
  if (table.width() == 0) return {.source = table.source};
  const bool is_task_known = schema.has_label_sets.has_value();
  const auto notes = purpose == Purpose::training ? settle_columns(table, schema) : Notes();
  RowReader reader(table, schema, purpose, is_task_known);
  table.for_each_row([&](const TextRow& row) { reader.take(row); });
  Dataset data = std::move(reader).finish(schema.decimal_marks);
  data.notes.insert(data.notes.end(), notes.begin(), notes.end());
  if (purpose == Purpose::training) require_no_twin_of_label(data, schema);
  const std::size_t few_cells = table.has_declarations ? 10'000'000 : 100'000;
  const bool may_be_sparse = table.has_declarations || !schema.sparse_objects.empty();
  const std::size_t cells = data.lines() * schema.columns.size();
  data.is_table = true;
  data.holds_text = schema.holds_text();
  data.is_usually_scaled =
      !data.holds_text && (!may_be_sparse || cells <= std::max(few_cells, 10 * data.rows.values().size()));
  return data;
}

}  // namespace ssvm
