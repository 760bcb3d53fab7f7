#include "report/plain_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ssvm/labels.hpp>

#include "support/text.hpp"

namespace ssvm {
namespace {

using Line = std::vector<std::string>;
using Escape = std::string (*)(std::string_view);

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool starts_link = c == '(' && escaped.ends_with(']');
    if (starts_link || std::string_view("\\`*_<>|~&$#").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c == '\n' || c == '\r' ? ' ' : c;
  }
  return escaped;
}

std::string latex_text(std::string_view text) {
  static const std::map<char, std::string> spelt{{'\\', R"(\textbackslash{})"},
                                                 {'~', R"(\textasciitilde{})"},
                                                 {'^', R"(\textasciicircum{})"},
                                                 {'<', R"(\textless{})"},
                                                 {'>', R"(\textgreater{})"},
                                                 {'|', R"(\textbar{})"},
                                                 {'[', "{[}"},
                                                 {'*', "{*}"}};
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool follows_break = at == 0 || text[at - 1] == ' ' || text[at - 1] == '[';
    if (c == '-' && follows_break && at + 1 < text.size() && text[at + 1] != '-') {
      escaped += "$-$";
    } else if (spelt.contains(c)) {
      escaped += spelt.at(c);
    } else {
      if (std::string_view("#$%&_{}").find(c) != std::string_view::npos) escaped += '\\';
      escaped += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return escaped;
}

std::string plain_text(std::string_view text) { return std::string(text); }

bool is_starred(const PlainTable& table, std::size_t row) {
  return row < table.is_starred.size() && table.is_starred[row];
}

/// The header and the rows, with a starred row's cells put in `bold`.
std::vector<Line> lines_of(const PlainTable& table, Escape escape, const char* bold = "{}") {
  std::vector<Line> lines{table.header};
  lines.insert(lines.end(), table.rows.begin(), table.rows.end());
  for (std::size_t r = 0; r < lines.size(); ++r) {
    for (std::string& cell : lines[r]) {
      cell = escape(cell);
      if (r > 0 && is_starred(table, r - 1) && !cell.empty()) cell = fmt::format(fmt::runtime(bold), cell);
    }
  }
  return lines;
}

std::vector<Line> aligned(std::vector<Line> lines, const PlainTable& table) {
  for (std::size_t c = 0; c < table.header.size(); ++c) {
    std::size_t width = 0;
    for (const Line& line : lines) width = std::max(width, characters(line[c]));
    for (Line& line : lines) line[c].insert(table.is_numeric[c] ? 0 : line[c].size(), width - characters(line[c]), ' ');
  }
  return lines;
}

std::string notes_of(const PlainTable& table, Escape escape, const char* line_start = "") {
  std::string text = table.notes.empty() ? "" : "\n";
  for (const std::string& note : table.notes) text += line_start + escape(note) + '\n';
  return text;
}

std::string as_text(const PlainTable& table) {
  std::string text;
  for (std::size_t r = 0; const Line& line : aligned(lines_of(table, plain_text), table)) {
    text += (r > 0 && is_starred(table, r - 1) ? "* " : "  ") + join(line, "  ");
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
    ++r;
  }
  return text + notes_of(table, plain_text);
}

std::string as_markdown(const PlainTable& table) {
  std::vector<Line> lines = lines_of(table, markdown_text, "**{}**");
  Line rule;
  for (const bool is_numeric : table.is_numeric) rule.emplace_back(is_numeric ? "---:" : "---");
  lines.insert(lines.begin() + 1, rule);
  std::string text;
  for (const Line& line : aligned(lines, table)) text += "| " + join(line, " | ") + " |\n";
  return text + notes_of(table, markdown_text);
}

std::string as_latex(const PlainTable& table) {
  std::string columns;
  for (const bool is_numeric : table.is_numeric) columns += is_numeric ? 'r' : 'l';
  std::string text = "\\begin{tabular}{" + columns + "}\n\\hline\n";
  const std::vector<Line> lines = aligned(lines_of(table, latex_text, "\\textbf{{{}}}"), table);
  for (const Line& line : lines) {
    text += join(line, " & ") + " \\\\\n";
    if (&line == &lines.front() || &line == &lines.back()) text += "\\hline\n";
  }
  return text + "\\end{tabular}\n" + notes_of(table, latex_text, "% ");
}

}  // namespace

std::string render(const PlainTable& table, const std::string& format) {
  if (format == "markdown") return as_markdown(table);
  if (format == "latex") return as_latex(table);
  if (format != "csv") return as_text(table);
  std::string text;
  for (const Line& line : lines_of(table, csv_cell)) text += join(line, ",") + '\n';
  return text;
}

std::string csv_cell(std::string_view text) {
  const bool is_formula = text.find_first_of("=+-@\t\r") == 0 && !to_number(text);
  std::string cell = is_formula ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell.find_first_of(",;\"\n\r\t") != std::string::npos ? '"' + cell + '"' : cell;
}

}  // namespace ssvm
