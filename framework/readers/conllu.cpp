#include "readers/conllu.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {

std::vector<std::string> conllu_cells(std::string_view line) {
  return line.find('\t') == std::string_view::npos ? words(line) : split(line, '\t');
}

bool is_extra_node(std::string_view id) {
  const std::size_t mark = id.find_first_of("-.");
  return mark != std::string_view::npos && is_digits(id.substr(0, mark)) && is_digits(id.substr(mark + 1));
}

Dataset read_conllu(TextFile& file) {
  Dataset data{.source = file.name(), .kind = SSVM_TREES, .grouped = true, .fields = head_field - 1};
  data.verbatim_line = file.line();
  data.verbatim = file.rest();
  std::size_t number = data.verbatim_line;
  for (std::string_view rest = data.verbatim; !rest.empty(); ++number) {
    const std::string_view line = trim(take_line(rest));
    if (line.empty()) data.end_example();
    if (line.empty() || line.starts_with('#')) continue;
    const std::vector<std::string> cells = conllu_cells(line);
    if (cells.size() != conllu_fields) {
      refuse("{}:{}: the line has {}, and CoNLL-U has 10, separated by tabs", data.source, number,
             count_of(cells.size(), "field"));
    }
    if (is_extra_node(cells[0])) continue;
    const std::string expected = std::to_string(data.lines() - data.example_start.back() + 1);
    if (cells[0] != expected) {
      refuse("{}:{}: the ID is {}, where {} should follow; a blank line must end each sentence", data.source, number,
             cite(cells[0]), expected);
    }
    data.add_line(cells[head_field] == "_" ? "" : cells[head_field], number);
    for (std::size_t field = 1; field < head_field; ++field) data.text.push_back(data.keep(cells[field], number));
  }
  data.end_example();
  data.rows = Rows::empty(data.lines());
  return data;
}

}  // namespace ssvm
