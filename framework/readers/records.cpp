// Text for a features plugin to work on. Blank lines end the examples. Each line is both the label and the one field of
// text, and has no row.
#include "readers/format.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

Dataset read_records(TextFile& file, Schema& /*schema*/, Purpose /*purpose*/) {
  Dataset data{.source = file.name(), .grouped = true, .holds_records = true, .fields = 1};
  std::size_t number = file.line();
  const std::string text = file.rest();
  for (std::string_view rest = text; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    if (trim(line).empty()) {
      data.end_example();
      continue;
    }
    data.add_line(line, number);
    data.text.push_back(data.labels.back());
  }
  data.end_example();
  data.rows = Rows::empty(data.lines());
  return data;
}

}  // namespace

const Format records_format{.name = "records", .read = read_records, .write = a_blank_line_after_each_example};

}  // namespace ssvm
