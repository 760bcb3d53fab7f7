#include "readers/columns.hpp"

#include <algorithm>
#include <set>
#include <ssvm/chunks.hpp>
#include <ssvm/labels.hpp>

#include "readers/conllu.hpp"
#include "readers/tokens.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

struct Line {
  bool has_tab() const { return text.find('\t') < text.find_last_not_of(" \t"); }

  std::string_view text;
  std::size_t number;
  bool follows_break;
  bool may_be_comment;  // it starts with #, and no sure token of its sentence comes before it
};

/// All but the blank lines and the document marks.
std::vector<Line> lines_of(std::string_view text, std::size_t number, bool has_marks) {
  std::vector<Line> lines;
  bool follows_break = true;
  for (; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (trim(line).empty() || (has_marks && is_document_mark(trim(line)))) {
      follows_break = true;
      continue;
    }
    const bool is_leading = follows_break || lines.back().may_be_comment;
    lines.push_back({line, number, follows_break, has_marks && is_leading && trim(line).starts_with('#')});
    follows_break = false;
  }
  return lines;
}

/// How one file's lines are cut into cells, and which of them are tokens.
class Layout {
 public:
  Layout(const std::vector<Line>& lines, const Schema& schema) {
    std::ranges::copy_if(lines, std::back_inserter(sure_), [](const Line& line) { return !line.may_be_comment; });
    if (sure_.empty()) sure_ = lines;
    // A token may be a space or hold one, but some tools mix spaces and tabs between columns. So spaces cut too,
    // where that gives every line the same number of cells.
    const std::size_t words = cells_of(sure_.front()).size();
    const bool spaces_fit =
        (schema.fields == 0 || words <= schema.fields) &&
        std::ranges::all_of(sure_, [&](const Line& line) { return cells_of(line).size() == words; });
    has_tabs_ = std::ranges::all_of(sure_, &Line::has_tab);
    splits_on_tabs_ =
        spaces_fit ? schema.splits_on_tabs && has_tabs_ : schema.splits_on_tabs || sure_.front().has_tab();
    width_ = cells_of(sure_.front()).size();
  }

  bool splits_on_tabs() const { return splits_on_tabs_; }
  std::size_t width() const { return width_; }
  const std::vector<Line>& sure_tokens() const { return sure_; }

  /// Valid until the next call.
  const std::vector<std::string_view>& cells_of(const Line& line) {
    cells_.clear();
    std::string_view rest = line.text.substr(0, line.text.find_last_not_of(" \t") + 1);
    while (!rest.empty()) {
      if (!splits_on_tabs_) rest = trim(rest);
      const std::string_view cell = rest.substr(0, rest.find_first_of(splits_on_tabs_ ? "\t" : " \t"));
      cells_.push_back(trim(cell));
      rest.remove_prefix(std::min(cell.size() + 1, rest.size()));
    }
    return cells_;
  }

  /// # is a token too, so a line is a comment only if it does not look like the others.
  bool is_comment(const Line& line, std::optional<std::size_t> label) {
    if (!line.may_be_comment) return false;
    const std::vector<std::string_view> cells = cells_of(line);
    if (cells.size() != width_) return true;
    if (!trim(line.text).starts_with("# ")) return false;
    if ((has_tabs_ && !line.has_tab()) || (cells.size() > 2 && cells[2] == "=")) return true;
    if (!label) return line.text.find('=') != std::string_view::npos;
    if (labels_.empty()) {
      for (const Line& token : sure_) {
        if (cells_of(token).size() == width_) labels_.insert(cells_[*label]);
      }
    }
    return !labels_.contains(cells[*label]) && cells[*label] != "#" && !chunks::parse(cells[*label]);
  }

 private:
  std::vector<Line> sure_;
  bool has_tabs_ = false;
  bool splits_on_tabs_ = false;
  std::size_t width_ = 0;
  std::vector<std::string_view> cells_;
  std::set<std::string_view> labels_;
};

/// Refuses to take the last column for the label where another looks more like it.
void require_evident_label(Layout& layout, const std::string& source) {
  constexpr std::size_t lines_looked_at = 5000;
  std::vector<std::set<std::string_view>> values(layout.width());
  for (const Line& line :
       std::span(layout.sure_tokens()).first(std::min(layout.sure_tokens().size(), lines_looked_at))) {
    const std::vector<std::string_view>& cells = layout.cells_of(line);
    if (cells.size() != values.size()) continue;
    for (std::size_t c = 0; c < cells.size(); ++c) values[c].insert(cells[c]);
  }
  const auto tags = std::ranges::find_if(values, chunks::are_tags<std::set<std::string_view>>);
  if (tags == values.end() || chunks::are_tags(values.back())) return;
  refuse(
      "{}:{}: column {} holds chunk tags, and the last does not; set data.label = {} to learn those, or data.label = "
      "{}{}",
      source, layout.sure_tokens().front().number, tags - values.begin() + 1, tags - values.begin() + 1, layout.width(),
      tags == values.begin() ? ". If attributes follow the tag, set data.format = crfsuite" : "");
}

void settle(Layout& layout, Schema& schema, const std::string& source) {
  const std::size_t first_line = layout.sure_tokens().front().number;
  if (layout.width() == 1) refuse("{}:{}: there are no features: the line has only one column", source, first_line);
  schema.fields = layout.width();
  schema.splits_on_tabs = layout.splits_on_tabs();
  if (schema.label.empty()) return require_evident_label(layout, source);
  const double number = to_number(schema.label).value_or(0);
  if (!is_digits(schema.label) || number < 1 || number > static_cast<double>(schema.fields)) {
    refuse("{}:{}: data.label is {}, but in a column file it must be a number from 1 to {}", source, first_line,
           cite(schema.label), schema.fields);
  }
}

std::string with_column(std::string_view line, std::string_view cell, const Schema& schema) {
  const bool has_tabs = schema.splits_on_tabs || line.find('\t') != std::string_view::npos;
  return fmt::format("{}{}{}", line, has_tabs ? '\t' : ' ', cell);
}

bool holds_conllu(const Dataset& data, const Schema& schema) {
  if (schema.fields != conllu_fields || label_column(schema) + 1 == conllu_fields) return false;
  TextFile text(data.source, data.verbatim, 1);
  return is_conllu(Sample(text));
}

std::string with_cell(std::string_view line, std::size_t column, const std::string& cell) {
  std::vector<std::string> cells = conllu_cells(line);
  cells.at(column) = cell;
  return join(cells, "\t");
}

/// The file as it was, with the predictions as a new last column. CoNLL-U must keep its ten, so there they replace the
/// label.
std::string write_conll(const Dataset& data, const Schema& schema, Predicted predicted) {
  std::string text;
  const bool replaces = holds_conllu(data, schema);
  std::size_t token = 0;
  std::size_t number = data.verbatim_line;
  for (std::string_view rest = data.verbatim; !rest.empty(); ++number) {
    const std::string_view whole = take_line(rest);
    // A token may be a space, so what stands before a leading tab is kept.
    const bool starts_blank = whole.find('\t') < whole.find_first_not_of(" \t") && !trim(whole).empty();
    const std::string_view line = starts_blank ? whole.substr(0, whole.find_last_not_of(" \t") + 1) : trim(whole);
    if (token < data.lines() && data.line_numbers[token] == number) {
      text += replaces ? with_cell(line, label_column(schema), predicted[token])
                       : with_column(line, predicted[token], schema);
      ++token;
    } else {
      // conlleval wants as many columns in a mark as in a token.
      text += is_document_mark(line) ? with_column(line, "O", schema) : std::string(line);
    }
    text += '\n';
  }
  return text;
}

/// Whoever names a label's column in CoNLL-U wants to tag its words.
bool is_conllu_to_tag(const Sample& sample, const Schema& asked) { return !asked.label.empty() && is_conllu(sample); }

}  // namespace

Dataset read_conll(TextFile& file, Schema& schema, Purpose purpose) {
  Dataset data{.source = file.name(), .grouped = true};
  data.verbatim_line = file.line();
  data.verbatim = file.rest();
  const std::vector<Line> lines = lines_of(data.verbatim, data.verbatim_line, schema.has_marks);
  if (lines.empty()) return data;
  Layout layout(lines, schema);
  if (purpose == Purpose::training) settle(layout, schema, data.source);
  const std::size_t width = layout.width();
  const std::size_t first_line = layout.sure_tokens().front().number;
  const std::size_t label = label_column(schema);
  const bool is_labelled = width == schema.fields;
  if (!is_labelled && width + 1 != schema.fields && width != label) {
    refuse("{}:{}: the line has {}, and the training file has {} with its label", data.source, first_line,
           count_of(width, "column"), schema.fields);
  }
  data.fields = is_labelled ? width - 1 : width;
  const bool may_be_untagged = purpose == Purpose::predicting && label == upos_field && holds_conllu(data, schema);
  std::size_t comments = 0;
  for (const Line& line : lines) {
    if (line.follows_break) data.end_example();
    if (layout.is_comment(line, is_labelled ? std::optional(label) : std::nullopt)) {
      ++comments;
      continue;
    }
    const std::vector<std::string_view>& cells = layout.cells_of(line);
    if (cells.size() != width) {
      refuse("{}:{}: the line has {}, and line {} has {}{}", data.source, line.number, count_of(cells.size(), "column"),
             first_line, width, line.has_tab() ? "; if attributes follow a label, set data.format = crfsuite" : "");
    }
    if (schema.has_marks && width == conllu_fields && is_extra_node(cells[0]) && cells[head_field] == "_") continue;
    data.add_line(is_labelled && (!may_be_untagged || cells[label] != "_") ? cells[label] : "", line.number);
    for (std::size_t c = 0; c < width; ++c) {
      if (!is_labelled || c != label) data.text.push_back(data.keep(cells[c], line.number));
    }
  }
  data.end_example();
  if (data.size() == 0) return data;
  if (comments > 0)
    data.notes.push_back(Note::remark("{}: {} passed over", data.source, count_of(comments, "comment")));
  if (purpose == Purpose::training) {
    if (const std::optional<std::string> used = settle_tokens(data, schema)) {
      data.notes.push_back(Note::remark(
          "{}: read as CoNLL columns, with the label in column {}; with no data.template, the features come from {}",
          data.source, label + 1, *used));
    }
  }
  add_token_features(data, schema);
  return data;
}

const Format conll_format{.name = "conll",
                          .keys = "label template numeric categorical vectors",
                          .recognise = is_conllu_to_tag,
                          .read = read_conll,
                          .write = write_conll};

}  // namespace ssvm
