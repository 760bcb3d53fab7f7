// Lines of `[LABEL] [qid:NAME] [cost:WEIGHT] INDEX:VALUE ... [# comment]`. Neighbours with one qid form an example.
#include "readers/svmlight.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <ssvm/labels.hpp>
#include <utility>

#include "readers/builder.hpp"
#include "readers/format.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string_view first_word(std::string_view text) { return {text.begin(), std::ranges::find_if(text, is_blank)}; }

[[noreturn]] void refuse_feature(std::string_view word) {
  const std::size_t colon = word.find(':');
  if (colon == std::string_view::npos) refuse("expected INDEX:VALUE, found {}", cite(word));
  if (to_number(word.substr(colon + 1))) {
    refuse("the index in {} is not a whole number from 0 to 2^64 - 1", cite(word));
  }
  refuse("the value in {} is not a finite number", cite(word));
}

/// A word is a label unless it has the form of a feature, a qid or a cost.
bool is_label(std::string_view word) {
  const std::string_view name = word.substr(0, word.find(':'));
  return name.size() == word.size() || (name != "qid" && name != "cost" && !std::ranges::all_of(name, is_digit));
}

/// The label at the front of a line, which may be a list with spaces beside its commas.
std::string_view label_in(std::string_view line) {
  std::string_view label = first_word(line);
  if (!is_label(label)) return {};
  while (true) {
    const std::string_view next = first_word(trim(line.substr(label.size())));
    const bool is_joined = label.ends_with(',') || next.starts_with(',');
    if (!is_joined || next.empty() || next.starts_with('#') || !is_label(next)) return label;
    label = {line.data(), next.data() + next.size()};
  }
}

/// Removes `name:value` from the front of a line, and returns the value. Empty if it is not there.
std::string_view take_field(std::string_view& line, std::string_view name) {
  if (!line.starts_with(name)) return {};
  const std::string_view value = first_word(line).substr(name.size());
  if (value.empty()) refuse("{} has no value", name);
  line = trim(line.substr(name.size() + value.size()));
  return value;
}

/// The first line of an Extreme Classification file holds its counts of rows, features and labels.
bool is_count_header(std::string_view line) {
  return line.find_first_not_of("0123456789 \t") == std::string_view::npos && words(line).size() == 3;
}

/// A run of lines, parsed apart from the others.
struct Block {
  struct Line : DatasetBuilder::Line {
    std::size_t features_end = 0;
    bool is_spaces = false;
  };

  void parse(const std::string& source) {
    std::vector<Feature> row;
    features.reserve(text.size() / 4);
    std::size_t number = first_line;
    try {
      for (std::string_view rest = text; !rest.empty(); ++number) parse_line(take_line(rest), number, row);
    } catch (const InputError& cause) {
      error = fmt::format("{}:{}: {}", source, number, cause.what());
    }
  }

  void parse_line(std::string_view rest, std::size_t number, std::vector<Feature>& row) {
    if (!rest.empty() && trim(rest).empty()) lines.push_back({{number, {}}, features.size(), true});
    rest = trim(rest);
    // A label may hold a #, as C# does, so comments are looked for after it.
    if (rest.empty() || rest.starts_with('#')) return;
    if (number == 1 && is_count_header(rest)) {
      declared_rows = first_word(rest);
      return;
    }
    Line line{{number, label_in(rest)}};
    rest.remove_prefix(line.label.size());
    if (const std::size_t comment = rest.find('#'); comment != std::string_view::npos) {
      names_documents = names_documents || trim(rest.substr(comment + 1)).starts_with("docid");
      rest = rest.substr(0, comment);
    }
    rest = trim(rest);
    line.example = take_field(rest, "qid:");
    if (const std::string_view cost = take_field(rest, "cost:"); !cost.empty()) {
      line.weight = to_number(cost);
      if (!line.weight) refuse("the cost {} is not a finite number", cite(cost));
      if (line.example.empty()) line.example = take_field(rest, "qid:");
    }
    parse_features(rest, row);
    features.insert(features.end(), row.begin(), row.end());
    line.features_end = features.size();
    lines.push_back(line);
  }

  std::size_t first_line = 0;
  std::string text;
  std::vector<Line> lines;
  std::vector<Feature> features;
  bool names_documents = false;
  std::string_view declared_rows;
  std::string error;  // raised in order, so that the first bad line is the one reported
};

/// Where a line may lack its label, one that also lacks features is only the space between the two. That is how
/// scikit-learn writes it.
Dataset with_empty_rows(const Dataset& written, const std::vector<std::size_t>& spaces) {
  DatasetBuilder builder(written.source, "qid");
  std::vector<std::size_t> numbers;
  std::ranges::merge(written.line_numbers, spaces, std::back_inserter(numbers));
  std::size_t next = 0;
  for (const std::size_t number : numbers) {
    if (next == written.lines() || written.line_numbers[next] != number) {
      builder.add({number, {}});
      builder.rows.add_sorted({});
      continue;
    }
    const auto weight = written.weights.empty() ? std::nullopt : std::optional(written.weights[next]);
    builder.add({number, written.labels[next], {}, weight});
    builder.rows.add_row_of(written.rows, next);
    ++next;
  }
  builder.data.notes.push_back(
      Note::remark("{}:{}: a line of spaces is an example with no label and no features ({} in this file)",
                   written.source, spaces.front(), count_of(spaces.size(), "time")));
  return std::move(builder).finish();
}

class Assembler {
 public:
  Assembler(const std::string& source, const Schema& schema) : builder_(source, "qid", schema.has_single_lines) {}

  void add(const Block& block) {
    std::size_t begin = 0;
    for (Block::Line line : block.lines) {
      if (line.is_spaces) {
        spaces_.push_back(line.number);
        continue;
      }
      label_ = line.label;
      std::erase_if(label_, is_blank);
      line.label = label_;
      builder_.add(line);
      builder_.rows.add_sorted(std::span(block.features).subspan(begin, line.features_end - begin));
      begin = line.features_end;
    }
    if (!block.error.empty()) throw InputError(block.error);
    if (block.names_documents) builder_.data.names_documents = true;
    if (!block.declared_rows.empty()) declared_rows_ = block.declared_rows;
  }

  Dataset finish(bool has_label_sets) && {
    Dataset data = std::move(builder_).finish();
    const auto shows_set = [](std::string_view label) {
      return label.empty() || label.find(',') != std::string_view::npos;
    };
    const bool is_declared = !declared_rows_.empty();
    const bool may_lack_rows = is_declared ? declared_rows_ != std::to_string(data.lines())
                                           : has_label_sets || std::ranges::any_of(data.labels, shows_set);
    if (!spaces_.empty() && !data.grouped && data.groups.empty() && may_lack_rows)
      data = with_empty_rows(data, spaces_);
    if (!is_declared) return data;
    data.kind = SSVM_LABEL_SETS;
    if (declared_rows_ != std::to_string(data.lines())) {
      data.notes.push_back(Note::warning("{}:1: the header announces {} rows, and the file has {}", data.source,
                                         declared_rows_, data.lines()));
    }
    return data;
  }

 private:
  DatasetBuilder builder_;
  std::vector<std::size_t> spaces_;  // the lines that hold nothing else
  std::string declared_rows_, label_;
};

/// An index 0 proves that a file counts from 0, and one for a matrix's last column that it counts from 1.
void settle_first_index(const Dataset& data, Schema& schema) {
  const std::vector<std::uint64_t>& ids = data.rows.ids();
  if (ids.empty()) return;
  if (ids.front() == 0 && schema.first_index == "1")
    refuse("{}: the file has an index 0, and data.first_index is 1", data.source);
  if (schema.first_index != "auto") return;
  if (ids.front() == 0) {
    schema.first_index = "0";
  } else if (schema.matrix_width > 0 && ids.back() >= schema.matrix_width) {
    schema.first_index = "1";
  } else if (schema.matrix_width > 0) {
    refuse(
        "{}: the model was trained on a matrix of {}, and the indices from {} to {} do not show whether they count "
        "from 0 "
        "or from 1; give --first-index, or train with data.first_index",
        data.source, count_of(schema.matrix_width, "column"), ids.front(), ids.back());
  }
}

Rows counted_from_one(const Rows& rows) {
  SparseRows copy;
  for (std::size_t r = 0; r < rows.count(); ++r) copy.append(rows[r]);
  std::vector<std::uint64_t> ids = rows.ids();
  if (!ids.empty() && ids.back() == UINT64_MAX) refuse("the index {} is no column of a matrix", ids.back());
  for (std::uint64_t& id : ids) ++id;
  return {std::move(copy), std::move(ids)};
}

Dataset read_svmlight(TextFile& file, Schema& schema, Purpose purpose) {
  using Item = std::shared_ptr<Block>;
  Assembler assembler(file.name(), schema);
  parallel_pipeline(
      [&] {
        const auto block = std::make_shared<Block>();
        block->first_line = file.line();
        block->text = file.next_lines();
        return block->text.empty() ? std::any() : std::any(block);
      },
      [&](std::any& block) { std::any_cast<Item&>(block)->parse(file.name()); },
      [&](std::any& block) { assembler.add(*std::any_cast<Item&>(block)); });
  Dataset data = std::move(assembler).finish(schema.has_label_sets.value_or(false));
  if (purpose == Purpose::training || schema.matrix_width > 0) settle_first_index(data, schema);
  if (schema.matrix_width > 0 && schema.first_index == "0") data.rows = counted_from_one(data.rows);
  return data;
}

bool is_svmlight(const Sample& sample, const Schema& /*asked*/) {
  if (2 * std::ranges::count_if(sample.lines, is_svmlight_line) < std::ssize(sample.lines)) return false;
  const auto has_space_or_qid = [](std::string_view line) {
    return line.find(' ') < line.size() || line.find("qid:") < line.size();
  };
  if (!sample.breaks.empty() && sample.has_tabs && std::ranges::none_of(sample.lines, has_space_or_qid))
    sample.refuse_both("svmlight", "crfsuite", "in which blank lines end sequences");
  return true;
}

Cutter cut_by_qid(const Schema& schema) {
  return [&schema, last_qid = std::string_view(), has_header = false](std::string_view whole) mutable {
    // A count of rows can only be checked against them all.
    has_header = has_header || is_count_header(whole);
    if (has_header) return Cut::none;
    const std::string_view line = whole.substr(0, whole.find(" #"));
    if (trim(line).starts_with('#')) return Cut::none;
    const std::size_t at = line.find("qid:");
    if (at == std::string_view::npos || schema.has_single_lines) return Cut::after;
    const std::string_view qid = first_word(line.substr(at));
    return std::exchange(last_qid, qid) != qid ? Cut::before : Cut::none;
  };
}

}  // namespace

void parse_features(std::string_view text, std::vector<Feature>& row) {
  row.clear();
  const char* const end = text.data() + text.size();
  const auto ends_word = [&](const char* at) { return at == end || is_blank(*at); };
  bool ascending = true;
  for (const char* at = std::find_if_not(text.data(), end, is_blank); at != end;
       at = std::find_if_not(at, end, is_blank)) {
    const std::string_view from_word(at, end);
    Feature feature{};
    const auto [colon, index_error] = std::from_chars(at, end, feature.id);
    if (index_error != std::errc() || end - colon < 2 || *colon != ':') refuse_feature(first_word(from_word));
    at = colon + 1;
    if (is_digit(*at) && ends_word(at + 1)) {  // indicator features, the commonest kind
      feature.value = *at++ - '0';
    } else {
      const std::string_view word = first_word({at, end});
      const std::optional<double> value = to_number(word);
      if (!value) refuse_feature(first_word(from_word));
      feature.value = *value;
      at += word.size();
    }
    ascending = ascending && (row.empty() || row.back().id < feature.id);
    row.push_back(feature);
  }
  if (ascending) return;
  std::ranges::sort(row, {}, &Feature::id);
  const auto repeat = std::ranges::adjacent_find(row, {}, &Feature::id);
  if (repeat != row.end()) refuse("the index {} is given twice", repeat->id);
}

bool is_svmlight_line(std::string_view line) {
  const auto is_feature = [](const std::string& word) {
    const std::string name = word.substr(0, word.find(':'));
    return name.size() < word.size() && (is_digits(name) || name == "qid" || name == "cost");
  };
  const std::vector<std::string> all = words(line.substr(0, line.find(" #")));
  const auto first = std::ranges::find_if(all, is_feature);
  if (first == all.end() || all.back().find(':') == std::string::npos) return false;
  const std::string label = join({all.begin(), first}, " ");
  const bool is_one_label = first - all.begin() <= 1 + std::ranges::count(label, ',');
  return is_one_label && (first + 1 != all.end() || first->find_first_of(",;") == std::string::npos);
}

const Format svmlight_format{
    .name = "svmlight", .keys = "first_index", .recognise = is_svmlight, .read = read_svmlight, .cutter = cut_by_qid};

}  // namespace ssvm
