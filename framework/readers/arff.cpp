// Weka's format, dense or sparse, with its rows' weights.
#include <set>

#include "readers/table.hpp"
#include "support/dates.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

/// The words of one line. Commas count as spaces, and % starts a comment.
class Words {
 public:
  Words(std::string_view line, const std::string& source, std::size_t number)
      : rest_(line), source_(source), number_(number) {}

  bool at_end() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t,"), rest_.size()));
    return rest_.empty() || rest_.starts_with('%');
  }

  /// Passes over a brace, if it is next.
  bool take(char brace) {
    if (at_end() || !rest_.starts_with(brace)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string next(const char* wanted) {
    if (at_end() || rest_.starts_with('{') || rest_.starts_with('}')) refuse("{}: expected {}", where(), wanted);
    if (rest_.starts_with('"') || rest_.starts_with('\'')) return quoted();
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t,{}%"));
    rest_.remove_prefix(word.size());
    return std::string(word);
  }

  /// Empty for a bare ?, which is missing. In quotes it is a value like any other.
  std::string next_value(const char* wanted) {
    const bool is_bare = !at_end() && rest_.starts_with('?');
    const std::string word = next(wanted);
    return is_bare && word == "?" ? "" : word;
  }

  std::string where() const { return fmt::format("{}:{}", source_, number_); }

 private:
  std::string quoted() {
    std::string word;
    std::size_t at = 1;
    for (; at < rest_.size() && rest_[at] != rest_[0]; ++at) {
      const bool is_escape = rest_[at] == '\\' && at + 1 < rest_.size();
      if (is_escape) ++at;
      word += is_escape && std::string_view("nrt").find(rest_[at]) != std::string_view::npos ? ' ' : rest_[at];
    }
    if (at == rest_.size()) refuse("{}: a quote is never closed", where());
    rest_.remove_prefix(at + 1);
    return word;
  }

  std::string_view rest_;
  const std::string& source_;
  std::size_t number_;
};

struct Nominal {
  std::string first;  // what a sparse row leaves out
  std::set<std::string> values;
};
using Nominals = std::map<std::size_t, Nominal>;  // by column

struct Declarations {
  Nominals nominals;
  std::map<std::size_t, DatePattern> dates;  // by column
};

void read_attribute(Words& words, TextTable& table, Declarations& declared) {
  require_utf8(table.names.emplace_back(words.next("the attribute's name")), words.where());
  if (words.take('{')) {
    Nominal nominal{words.next("a value"), {}};
    nominal.values.insert(nominal.first);
    while (!words.take('}')) nominal.values.insert(words.next("a value or }"));
    // As one number, a flag stays sparse.
    const bool is_flag = nominal.first == "0" && nominal.values == std::set<std::string>{"0", "1"};
    table.types.push_back(is_flag ? TextTable::Type::flag : TextTable::Type::category);
    if (!is_flag) declared.nominals[table.width() - 1] = nominal;
    return;
  }
  const std::string type = lower_case(words.next("the attribute's type"));
  if (!has_word("numeric real integer string date", type))
    refuse("{}: the type {} is not one of numeric, string, date or a {{list}}", words.where(), cite(type));
  if (type != "date")
    return table.types.push_back(type == "string" ? TextTable::Type::category : TextTable::Type::number);
  table.types.push_back(TextTable::Type::date);
  declared.dates.emplace(table.width() - 1,
                         words.at_end() ? "yyyy-MM-dd'T'HH:mm:ss" : words.next("the date's pattern"));
}

void read_sparse_cells(Words& words, std::size_t width, const Nominals& nominals, TextRow& row) {
  std::map<std::size_t, std::string> cells;
  while (!words.take('}')) {
    const std::string index = words.next("an index or }");
    const double column = is_digits(index) ? to_number(index).value_or(HUGE_VAL) : HUGE_VAL;
    if (column >= static_cast<double>(width))
      refuse("{}: the index {} is not from 0 to {}", words.where(), cite(index), width - 1);
    if (!cells.emplace(static_cast<std::size_t>(column), words.next_value("a value")).second)
      refuse("{}: the index {} is given twice", words.where(), index);
  }
  for (const auto& [column, nominal] : nominals) cells.try_emplace(column, nominal.first);
  std::vector<std::size_t>& columns = row.columns.emplace();
  for (auto& [column, cell] : cells) {
    columns.push_back(column);
    row.cells.push_back(std::move(cell));
  }
}

void read_dates(const Words& words, const TextTable& table, const Declarations& declared, TextRow& row) {
  row.numbers.assign(row.cells.size(), NAN);
  for (std::size_t place = 0; place < row.cells.size(); ++place) {
    const auto found = declared.dates.find(row.column_of(place));
    if (found == declared.dates.end() || row.cells[place].empty()) continue;
    const std::optional<double> date = found->second.parse(row.cells[place]);
    if (!date)
      refuse("{}: {} is no date in the pattern of {}", words.where(), cite(row.cells[place]),
             cite(table.names[found->first]));
    row.numbers[place] = *date;
  }
}

TextRow read_row(Words& words, const TextTable& table, const Declarations& declared) {
  const Nominals& nominals = declared.nominals;
  TextRow row;
  if (words.take('{')) {
    read_sparse_cells(words, table.width(), nominals, row);
  } else {
    while (row.cells.size() < table.width()) row.cells.push_back(words.next_value("a value for each attribute"));
  }
  if (words.take('{')) {
    row.weight = to_number(words.next("a weight"));
    if (!row.weight || !words.take('}')) refuse("{}: expected a number as the weight in {{}}", words.where());
  }
  if (!words.at_end()) refuse("{}: the row has more values than the {} attributes", words.where(), table.width());
  for (const auto& [column, nominal] : nominals) {
    const std::string value = row.at(column).spelling();
    if (!value.empty() && !nominal.values.contains(value))
      refuse("{}: {} is not a declared value of {}", words.where(), cite(value), cite(table.names[column]));
  }
  if (!declared.dates.empty()) read_dates(words, table, declared, row);
  return row;
}

bool is_arff(std::string_view text) {
  std::string_view line;
  while (!text.empty() && (line.empty() || line.starts_with('%'))) line = trim(take_line(text));
  return lower_case(line).starts_with("@relation");
}

/// MEKA counts the labels after a colon in the relation's name, as in 'Music: -C 6'. Weka's filters append their names
/// and options, among which may be a -C of their own.
void read_meka_labels(std::string_view relation, const std::string& where, TextTable& table) {
  const std::vector<std::string> parts = split(relation, ':');
  for (std::size_t p = 1; p < parts.size(); ++p) {
    const std::size_t filter = parts[p].find("weka.");
    const std::string options = lower_case(parts[p].substr(0, filter));
    const std::size_t flag = options.find("-c ");
    if (flag == std::string::npos) continue;
    const std::string_view rest = trim(std::string_view(options).substr(flag + 3));
    const std::string count(rest.substr(0, rest.find_first_not_of("0123456789", 1)));
    if (!to_number(count)) continue;
    table.labels = {count};
    if (filter == std::string::npos) continue;
    table.notes.push_back(Note::warning(
        "{}: a filter has run since -C counted the labels, and may have moved them; data.labels names them", where));
  }
}

/// The text must outlive the table.
TextTable arff_table(std::string_view text, const std::string& source) {
  TextTable table{.source = source, .has_header = true, .has_declarations = true};
  Declarations declared;
  std::size_t number = 0;
  for (std::string keyword; keyword != "@data";) {
    ++number;
    if (text.empty()) refuse("{}:{}: the file ends before @data", source, number);
    const std::string_view line = take_line(text);
    Words words(line, source, number);
    if (words.at_end()) continue;
    keyword = lower_case(words.next("@attribute or @data"));
    if (keyword == "@attribute") read_attribute(words, table, declared);
    if (!has_word("@relation @attribute @data", keyword)) refuse("{}: expected @attribute or @data", words.where());
    if (keyword == "@relation") read_meka_labels(line, words.where(), table);
  }
  table.first_line = number;
  table.for_each_row = [table, declared, text](const auto& visit) {
    std::size_t line = table.first_line + 1;
    for (std::string_view rest = text; !rest.empty(); ++line) {
      Words words(take_line(rest), table.source, line);
      if (words.at_end()) continue;
      TextRow row = read_row(words, table, declared);
      row.line = line;
      visit(row);
    }
  };
  return table;
}

Dataset read_arff(TextFile& file, Schema& schema, Purpose purpose) {
  const std::string text = file.rest();
  return read_table(arff_table(text, file.name()), schema, purpose);
}

}  // namespace

const Format arff_format{
    .name = "arff",
    .keys = "label example weight group ignore categorical keep labels words letters text letters_length",
    .is_table = true,
    .has_signature = is_arff,
    .read = read_arff,
    .cutter = nullptr};

}  // namespace ssvm
