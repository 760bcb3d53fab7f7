#include "readers/columns.hpp"

#include <algorithm>

#include "readers/feature_template.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

constexpr std::size_t conllu_fields = 10;
constexpr std::size_t head_field = 6;

/// Calls take(line, number) for each line that is not blank, and ends an example at each that is.
template <class Take>
void read_sentences(TextFile& file, Dataset& data, const Take& take) {
  data.source = file.name();
  data.grouped = true;
  data.verbatim = file.rest();
  std::size_t number = 1;
  for (std::string_view rest = data.verbatim; !rest.empty(); ++number) {
    const std::string_view line = trim(take_line(rest));
    line.empty() ? data.end_example() : take(line, number);
  }
  data.end_example();
}

/// A form may hold spaces, so tabs separate the fields, unless the line has none.
std::vector<std::string> conllu_cells(std::string_view line) {
  return line.find('\t') == std::string_view::npos ? words(line) : split(line, '\t');
}

}  // namespace

Dataset read_conll(TextFile& file, Schema& schema) {
  Dataset data;
  std::size_t width = 0;
  read_sentences(file, data, [&](std::string_view line, std::size_t number) {
    const std::vector<std::string> cells = words(line);
    if (width == 0) width = cells.size();
    if (schema.fields == 0) schema.fields = std::max<std::size_t>(width, 2);
    if (cells.size() != width) {
      refuse("{}:{}: the line has {}, and line {} has {}", data.source, number, count_of(cells.size(), "column"),
             data.line_numbers[0], width);
    }
    if (width != schema.fields && width + 1 != schema.fields) {
      refuse("{}:{}: the line has {}, and the training file has {} with its label", data.source, number,
             count_of(width, "column"), schema.fields);
    }
    data.fields = schema.fields - 1;
    data.add_line(width == schema.fields ? cells.back() : "", number);
    for (std::size_t field = 0; field < data.fields; ++field) data.text.push_back(data.keep(cells[field], number));
  });
  if (data.size() == 0) return data;
  if (schema.feature_template.empty()) {
    schema.feature_template = FeatureTemplate::usual(data.fields);
    data.notes.push_back(
        data.source + ": read as CoNLL columns; with no data.template, the features are each column over five tokens");
  }
  const FeatureTemplate features(schema.feature_template, schema.template_source, data.fields);
  data.rows = features.rows_of(data);
  if (!features.has_transitions()) data.implied_options["transitions"] = "none";
  return data;
}

Dataset read_conllu(TextFile& file) {
  Dataset data;
  data.fields = head_field - 1;
  read_sentences(file, data, [&](std::string_view line, std::size_t number) {
    if (line.starts_with('#')) return;
    const std::vector<std::string> cells = conllu_cells(line);
    if (cells.size() != conllu_fields) {
      refuse("{}:{}: the line has {}, and CoNLL-U has 10, separated by tabs", data.source, number,
             count_of(cells.size(), "field"));
    }
    if (cells[0].find_first_of("-.") != std::string::npos) return;
    const std::string expected = std::to_string(data.lines() - data.example_start.back() + 1);
    if (cells[0] != expected) {
      refuse("{}:{}: the ID is {}, where {} should follow; a blank line must end each sentence", data.source, number,
             cite(cells[0]), expected);
    }
    data.add_line(cells[head_field] == "_" ? "" : cells[head_field], number);
    for (std::size_t field = 1; field < head_field; ++field) data.text.push_back(data.keep(cells[field], number));
  });
  data.rows = Rows({.start = Starts(data.lines() + 1)}, {});
  return data;
}

std::string with_predictions(const Dataset& data, const std::string& format, std::span<const std::string> predicted) {
  std::string text;
  std::size_t token = 0;
  std::size_t number = 1;
  for (std::string_view rest = data.verbatim; !rest.empty(); ++number, text += '\n') {
    const std::string_view line = trim(take_line(rest));
    if (token == data.lines() || data.line_numbers[token] != number) {
      text += line;
    } else if (format == "conll") {
      text += fmt::format("{}{}{}", line, line.find('\t') != std::string_view::npos ? '\t' : ' ', predicted[token++]);
    } else {
      // The true relations go too: they belong to other heads, and would flatter a labelled score.
      std::vector<std::string> cells = conllu_cells(line);
      cells[head_field] = predicted[token++];
      cells[head_field + 1] = cells[head_field] == "0" ? "root" : "dep";
      cells[head_field + 2] = "_";
      text += join(cells, "\t");
    }
  }
  return format == "conllu" && !text.ends_with("\n\n") ? text + '\n' : text;
}

}  // namespace ssvm
