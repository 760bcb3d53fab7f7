#include "harness/optima.hpp"

#include "support/files.hpp"
#include "support/text.hpp"

namespace ssvm::test {
namespace {

/// The header, and then a row for each trial.
std::vector<std::string> expected_rows(const std::string& name) {
  return lines_of(read_bytes(source_path("tests/cases/" + name + ".expected.csv")));
}

}  // namespace

std::string case_file(const std::string& name) { return source_path("tests/cases/" + name + ".ini"); }

std::size_t count_optima(const std::string& name) { return expected_rows(name).size() - 1; }

std::optional<double> optimum_of(const std::string& name, const Trial& trial) {
  const std::vector<std::string> rows = expected_rows(name);
  const std::vector<std::string> keys = split(rows[0], ',');
  const auto is_set_to = [&](const std::string& key, const std::string& cell) {
    return trial.settings.text(key) == cell;
  };
  for (const std::string& row : rows) {
    const std::vector<std::string> cells = split(row, ',');
    if (std::equal(keys.begin(), keys.end() - 1, cells.begin(), is_set_to)) return std::stod(cells.back());
  }
  return std::nullopt;
}

}  // namespace ssvm::test
