// Tables that are cut by commas, semicolons or tabs, or aligned with spaces.
#include <set>
#include <span>
#include <unordered_set>

#include "readers/table.hpp"
#include "readers/text_table.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

using Records = std::span<const csv::Record>;

std::size_t filled_cells(const csv::Record& record) {
  return record.cells.size() - std::ranges::count(record.cells, "");
}

bool has_number(const TextTable& table, const csv::Record& record) {
  return std::ranges::any_of(record.cells, [&](const std::string& cell) { return table.number({cell}).has_value(); });
}

std::size_t commonest_width(Records records) {
  std::map<std::size_t, std::size_t> counts;
  std::size_t best = 0;
  for (const csv::Record& record : records) {
    const std::size_t width = record.cells.size();
    if (++counts[width] >= counts[best]) best = width;
  }
  return best;
}

/// A title has no numbers, and is narrower than the table or padded to its width.
bool starts_with_title(const TextTable& table, Records records, std::size_t width) {
  const csv::Record& first = records[0];
  const bool is_words = !has_number(table, first);
  if (first.cells.size() != width) {
    return filled_cells(first) == 1 || first.cells[0].starts_with('#') || (first.cells.size() < width && is_words);
  }
  const bool precedes_header = records.size() > 2 && !has_number(table, records[1]) && has_number(table, records[2]);
  const bool is_one_cell = filled_cells(first) == 1 && !first.cells[0].empty();
  return is_words && ((width > 2 && 2 * filled_cells(first) < width) || (is_one_cell && precedes_header));
}

/// pandas names the columns of a bare array 0, 1, 2, ..., perhaps after an empty cell for its index.
bool counts_from_zero(std::span<const std::string> cells) {
  if (cells.front().empty()) cells = cells.subspan(1);
  for (std::size_t c = 0; c < cells.size(); ++c) {
    if (cells[c] != std::to_string(c)) return false;
  }
  return cells.size() > 2;
}

bool starts_with_header(const TextTable& table, Records records, const Schema& schema) {
  if (schema.header != "auto") return schema.header == "yes";
  std::unordered_set<std::string> known_names{lower_case(schema.label)};
  for (const TableColumn& column : schema.columns) known_names.insert(lower_case(column.name));
  const std::vector<std::string>& first = records[0].cells;
  const auto is_number = [&](const std::string& cell) { return table.number({cell}).has_value(); };
  bool has_numeric_column = false;
  bool has_word_that_recurs = false;
  std::string lone_word;
  for (std::size_t c = 0; c < first.size(); ++c) {
    std::multiset<std::string> below;
    for (const csv::Record& row : records.subspan(1)) {
      if (c < row.cells.size() && !table.lacks({row.cells[c]}, c)) below.insert(row.cells[c]);
    }
    const bool is_word =
        !table.lacks({first[c]}, c) && !is_number(first[c]) && !has_word("inf -inf", lower_case(first[c]));
    const bool is_numeric = 2 * std::ranges::count_if(below, is_number) > std::ssize(below);
    if (is_word && (is_numeric || known_names.contains(lower_case(first[c])))) return true;
    if (is_numeric) {
      has_numeric_column = true;
    } else if (below.contains(first[c])) {
      has_word_that_recurs = true;
    } else if (is_word && below.size() >= 20 && below.count(*below.begin()) > 1) {
      lone_word = first[c];
    }
  }
  if (counts_from_zero(first)) return true;
  if (!schema.columns.empty() || has_word_that_recurs) return false;
  if (has_numeric_column && !lone_word.empty()) {
    refuse(
        "{}: this line may be a header, since {} does not recur below it, or data, since it holds numbers; set "
        "data.header to yes or no",
        table.where(records[0].line), cite(lone_word));
  }
  return !has_numeric_column && records.size() > 1;
}

void take_header(TextTable& table, const csv::Record& header, std::size_t width) {
  table.has_header = true;
  table.first_line = header.line;
  table.names.resize(width - header.cells.size());
  require_utf8(join(header.cells), table.where(header.line));
  // pandas calls its index this after a round trip.
  for (const std::string& cell : header.cells) table.names.emplace_back(cell == "Unnamed: 0" ? "" : trim(cell));
}

/// Cells that span lines are allowed, but two stray quotes would swallow the rows between them in just that way.
bool swallows_rows(const TextTable& table, const std::string& cell) {
  const std::size_t breaks = std::ranges::count(cell, '\n');
  return breaks > 0 && table.separator != ' ' &&
         std::cmp_equal(std::ranges::count(cell, table.separator), breaks * (table.width() - 1)) &&
         cell.find(fmt::format("{} ", table.separator)) == std::string::npos;
}

/// It is valid, so it is read as it stands.
void doubt_quotes(TextTable& table, std::string_view text) {
  if (table.width() < 2 || text.find('"') == std::string_view::npos) return;
  std::size_t first_line = 0;
  csv::parse_all(text, table.separator, [&](const csv::Record& record) {
    const auto swallows = [&](const std::string& cell) { return swallows_rows(table, cell); };
    if (first_line == 0 && std::ranges::any_of(record.cells, swallows)) first_line = record.line;
  });
  if (first_line == 0) return;
  table.notes.push_back(
      Note::warning(R"({}: a quote here joins lines that each look like a row; write a lone quote as """")",
                    table.where(first_line)));
}

void read_rows(const TextTable& table, std::string_view text, std::size_t first_row,
               const std::function<void(const TextRow&)>& visit) {
  const std::size_t last_row = 1 + std::ranges::count(text.substr(0, text.find_last_not_of(" \t\n")), '\n');
  const std::size_t width = table.width();
  TextRow row;
  const std::size_t open_quote = csv::parse_all(text, table.separator, [&](csv::Record& record) {
    // Only in a table of one column is an empty line a row.
    if (record.line < first_row || (record.cells.empty() && (width > 1 || record.line > last_row))) return;
    std::swap<csv::Record>(row, record);
    std::vector<std::string>& cells = row.cells;
    if (csv::is_blank(row)) cells.resize(width);
    // Separators at the end of a line may be missing or spare, where no named column is concerned.
    while (cells.size() > width && cells.back().empty()) cells.pop_back();
    while (cells.size() < width && table.names[cells.size()].empty()) cells.emplace_back();
    if (cells.size() != width) {
      refuse("{}: the row has {}, and the table has {}", table.where(row.line), count_of(cells.size(), "cell"),
             count_of(width, "column"));
    }
    if (!table.has_header || cells != table.names) visit(row);  // joined files repeat their header
  });
  if (open_quote != 0) refuse("{}: a quote that opens here is never closed", table.where(open_quote));
}

/// Finds the separator, what stands above the table, and its header. The text must outlive the table.
TextTable csv_table(std::string_view text, const std::string& source, const Schema& schema, std::size_t lines_before) {
  TextTable table{
      .source = source, .separator = csv::separator_of(text), .decimal = schema.decimal, .lines_before = lines_before};
  // A later file of one column has no separator to find, and may well hold spaces.
  if (table.separator == ' ' && schema.columns.size() == 1 && schema.separator != ' ') table.separator = ',';
  std::vector<csv::Record> sample;
  const std::size_t longest_line = std::max<std::size_t>(text.find('\n') + 1, 1 << 11);
  csv::parse(text.substr(0, text.find('\n', 100 * longest_line)), table.separator,
             [&](const csv::Record& record) { sample.push_back(record); });
  if (sample.empty()) return table;
  const std::size_t width = commonest_width(sample);
  Records rest(sample);
  while (rest.size() > 1 && starts_with_title(table, rest, width)) rest = rest.subspan(1);
  std::size_t titles = sample.size() - rest.size();
  table.first_line = rest[0].line;
  if (rest[0].cells.size() != width ? !has_number(table, rest[0]) : starts_with_header(table, rest, schema)) {
    take_header(table, rest[0], rest[0].cells.size());
  } else if (titles > 0 && width > 2 && filled_cells(sample[titles - 1]) + 1 == width &&
             sample[titles - 1].cells.size() <= width) {
    --titles;
    take_header(table, sample[titles], width);  // R leaves out the cell above its row names
  } else {
    for (std::size_t c = 1; c <= width; ++c) table.names.push_back(std::to_string(c));
    const auto fills_last = [&](const csv::Record& row) {
      return row.cells.size() >= width && !row.cells[width - 1].empty();
    };
    if (std::ranges::none_of(rest, fills_last)) table.names.back().clear();
  }
  if (titles > 0)
    table.notes.push_back(Note::remark("{}: {} above the table passed over", source, count_of(titles, "line")));
  const std::size_t first_row = table.has_header ? table.first_line + 1 : titles > 0 ? table.first_line : 1;
  table.for_each_row = [table, text, first_row](const auto& visit) { read_rows(table, text, first_row, visit); };
  return table;
}

Dataset read_csv(TextFile& file, Schema& schema, Purpose purpose) {
  const std::size_t lines_before = file.line() - 1;
  const std::string text = file.rest();
  TextTable table = csv_table(text, file.name(), schema, lines_before);
  doubt_quotes(table, text);
  return read_table(table, schema, purpose);
}

Cutter cut_after_rows(const Schema& /*schema*/) {
  return [is_quoted = false](std::string_view line) mutable {
    if (std::ranges::count(line, '"') % 2 == 1) is_quoted = !is_quoted;
    // An empty row counts only if another follows it.
    return !is_quoted && line.find_first_not_of(" \t,;") != std::string_view::npos ? Cut::after : Cut::none;
  };
}

std::string heading_of(std::string_view text, const Schema& schema) {
  std::string_view rows = text;
  const TextTable table = csv_table(text, "standard input", schema, 0);
  if (!table.has_header) return {};
  for (std::size_t line = 0; line < table.first_line; ++line) take_line(rows);
  return std::string(text.substr(0, text.size() - rows.size()));
}

}  // namespace

const Format csv_format{
    .name = "csv",
    .keys =
        "label header decimal example weight group ignore categorical keep labels words letters text letters_length",
    .is_table = true,
    .read = read_csv,
    .cutter = cut_after_rows,
    .heading = heading_of};

}  // namespace ssvm
