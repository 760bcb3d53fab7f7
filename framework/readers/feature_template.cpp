#include "readers/feature_template.hpp"

#include <algorithm>
#include <map>
#include <ssvm/labels.hpp>
#include <unordered_map>
#include <utility>

#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace ssvm {

/// The views of a data set's cells, each made once for a distinct text.
class FeatureTemplate::Cells {
 public:
  Cells(const Dataset& data, const std::vector<View>& views)
      : data_(data), views_(views), texts_(data.fields), made_(views.size()) {
    for (const View& view : views) {
      if (view.macro.is_plain()) continue;
      Texts& texts = texts_[view.field];
      if (texts.by_line.empty()) texts = texts_in(view.field);
    }
    parallel_ranges(views.size(), 1, [&](std::size_t begin, std::size_t end) {
      for (std::size_t v = begin; v < end; ++v) {
        if (views[v].macro.is_plain()) continue;
        for (const char* text : texts_[views[v].field].distinct) made_[v].push_back(views[v].macro.apply(text));
      }
    });
  }

  /// Names the rule's feature at a line of an example, and returns its value.
  double name(const Rule& rule, std::size_t example, std::size_t line, std::string& name) const {
    const auto first = static_cast<std::ptrdiff_t>(data_.example_start[example]);
    const auto end = static_cast<std::ptrdiff_t>(data_.example_start[example + 1]);
    name.clear();
    double value = 1;
    for (const auto& [text, macro, view] : rule) {
      name += text;
      if (!macro) continue;
      const std::ptrdiff_t absolute_from = macro->offset < 0 ? end : first - 1;
      const std::ptrdiff_t at =
          (macro->is_absolute ? absolute_from : static_cast<std::ptrdiff_t>(line)) + macro->offset;
      const std::size_t field = views_[view].field;
      if (macro->is_number()) {
        value *= at < first || at >= end ? 0 : number_at(at, field);
      } else if (at < first || at >= end) {
        name += fmt::format("_B{:+}", at < first ? at - first : at - end + 1);
      } else if (macro->is_plain()) {
        name += data_.text[at * data_.fields + field];
      } else {
        name += made_[view][texts_[field].by_line[at]];
      }
    }
    return value;
  }

 private:
  double number_at(std::size_t line, std::size_t field) const {
    const std::string_view cell = data_.text[line * data_.fields + field];
    if (const std::optional<double> number = to_number(cell)) return *number;
    if (stands_for_no_number(cell)) return 0;
    const std::size_t example = std::ranges::upper_bound(data_.example_start, line) - data_.example_start.begin() - 1;
    refuse("{}: {} in a numeric column is not a plain, finite number",
           data_.where(example, line - data_.example_start[example]), cite(cell));
  }

  struct Texts {
    std::vector<const char*> distinct;
    std::vector<std::uint32_t> by_line;
  };

  Texts texts_in(std::size_t field) const {
    Texts texts;
    std::unordered_map<const char*, std::uint32_t> places;  // equal texts share their address
    for (std::size_t line = 0; line < data_.lines(); ++line) {
      const auto [place, is_new] = places.try_emplace(data_.text[line * data_.fields + field], places.size());
      if (is_new) texts.distinct.push_back(place->first);
      texts.by_line.push_back(place->second);
    }
    return texts;
  }

  const Dataset& data_;
  const std::vector<View>& views_;
  std::vector<Texts> texts_;                    // by field
  std::vector<std::vector<std::string>> made_;  // by view and distinct text
};

FeatureTemplate::FeatureTemplate(std::string_view text, const std::string& source, std::size_t fields,
                                 std::size_t label)
    : fields_(fields), label_(label) {
  std::size_t number = 1;
  try {
    for (; !text.empty(); ++number) {
      const std::string_view line = trim(take_line(text));
      if (line.empty() || line.starts_with('#')) continue;
      const std::string kind = lower_case(line.substr(0, 1));
      if (!has_word("u b *", kind)) refuse("a template line starts with U, B or *, not {}", cite(line));
      const std::string origin = fmt::format("{}:{}", source, number);
      if (kind != "b") token_rules_.push_back(parse_rule(line, origin));
      if (kind != "u") transition_rules_.push_back(parse_rule(line, origin));
    }
  } catch (const InputError& cause) {
    refuse("{}:{}: {}", source, number, cause.what());
  }
  if (token_rules_.empty()) refuse("{}:1: the template has no U line", source);
}

FeatureTemplate::Rule FeatureTemplate::parse_rule(std::string_view line, const std::string& origin) {
  Rule rule;
  for (std::size_t at = line.find('%'); at != std::string_view::npos; at = line.find('%')) {
    const std::string before(line.substr(0, at));
    line.remove_prefix(at);
    const Macro macro = Macro::take(line, origin);
    if (macro.column == label_) refuse("the column in {} is the label", cite(macro.text));
    const std::size_t field = macro.column > label_ ? macro.column - 1 : macro.column;
    if (field >= fields_) refuse("the data has no column for {}; they count from 0", cite(macro.text));
    const auto is_same = [&](const View& view) { return view.field == field && view.macro.recipe() == macro.recipe(); };
    const std::size_t view = std::ranges::find_if(views_, is_same) - views_.begin();
    if (view == views_.size()) views_.push_back({field, macro});
    rule.push_back({before, macro, view});
  }
  rule.push_back({std::string(line)});
  return rule;
}

std::string FeatureTemplate::without_comments(std::string_view text) {
  std::string kept;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    std::size_t end = 0;
    while (end < line.size() && line.substr(end, 2) != " #" && line.substr(end, 2) != "\t#") {
      const std::size_t macro_end = line[end] == '%' ? closing_bracket(line.substr(end)) : std::string_view::npos;
      end += macro_end == std::string_view::npos ? 1 : macro_end;
    }
    kept.append(line.substr(0, end)).append("\n");
  }
  return kept + '\n';
}

std::string FeatureTemplate::usual(const Subset& of_text, const Subset& of_numbers) {
  constexpr int longest_affix = 4;
  std::string text = "B\n";
  for (const std::size_t column : of_numbers) text += fmt::format("U:column{}=%n[0,{}]\n", column + 1, column);
  if (of_text.empty()) return text;
  const std::size_t first = of_text.front();
  for (const std::size_t column : of_text) {
    const std::string name = column == first ? "word" : fmt::format("column{}", column + 1);
    for (int offset = -2; offset <= 2; ++offset) text += fmt::format("U:{0}[{1}]=%x[{1},{2}]\n", name, offset, column);
    for (int offset = -1; offset <= 0; ++offset)
      text += fmt::format("U:{0}[{1},{2}]=%x[{1},{3}]/%x[{2},{3}]\n", name, offset, offset + 1, column);
  }
  for (int offset = -1; offset <= 1; ++offset)
    text += fmt::format("U:lower[{0}]=%X[{0},{1}]\nU:shape[{0}]=%s[{0},{1}]\n", offset, first);
  std::string letters;
  for (int length = 1; length <= longest_affix; ++length) {
    letters += ".?";
    text += fmt::format("U:prefix{0}=%M[0,{1},\"^{2}\"]\nU:suffix{0}=%M[0,{1},\"{2}$\"]\n", length, first, letters);
  }
  return text;
}

void FeatureTemplate::apply_to(Dataset& data) const {
  const Cells cells(data, views_);
  std::map<std::size_t, std::size_t> columns;  // by field
  for (const View& view : views_) columns[view.field] = view.macro.column;
  for (const auto& [field, column] : columns) data.count_gaps(field, fmt::format("the tokens' column {}", column + 1));
  data.rows = rows_of(data, cells, token_rules_, 0);
  const auto has_macro = [](const Rule& rule) { return rule.size() > 1; };
  if (transition_rules_.empty()) data.implied_options["transitions"] = "none";
  if (std::ranges::none_of(transition_rules_, has_macro)) return;
  data.implied_options["transitions"] = "input";
  data.kind = SSVM_SEQUENCES;
  data.edge_rows = rows_of(data, cells, transition_rules_, 1);
  data.edge_start = {0};
  for (std::size_t e = 0; e < data.size(); ++e) {
    for (std::uint32_t to = 1; to < data.example_start[e + 1] - data.example_start[e]; ++to)
      data.edges.push_back({to - 1, to});
    data.edge_start.push_back(data.edges.size());
  }
}

/// A row for each token, but for the `skipped` first of each example.
Rows FeatureTemplate::rows_of(const Dataset& data, const Cells& cells, const std::vector<Rule>& rules,
                              std::size_t skipped) {
  struct Batch {
    std::size_t first, last;
    std::vector<Feature> features;
  };
  constexpr std::size_t batch_examples = 128;
  RowCollector rows;
  std::size_t next = 0;
  parallel_pipeline(
      [&] {
        const std::size_t first = std::exchange(next, std::min(next + batch_examples, data.size()));
        return first < next ? std::any(Batch{first, next, {}}) : std::any();
      },
      [&](std::any& item) {
        auto& [first, last, features] = std::any_cast<Batch&>(item);
        std::string name;
        for (std::size_t e = first; e < last; ++e) {
          for (std::size_t line = data.example_start[e] + skipped; line < data.example_start[e + 1]; ++line) {
            for (const Rule& rule : rules) {
              const double value = cells.name(rule, e, line, name);
              features.push_back({hash(name), value});
            }
            std::ranges::sort(std::span(features).last(rules.size()), {}, &Feature::id);
          }
        }
      },
      [&](std::any& item) {
        const std::span features(std::any_cast<Batch&>(item).features);
        for (std::size_t at = 0; at < features.size(); at += rules.size()) rows.add(features.subspan(at, rules.size()));
      });
  return std::move(rows).finish();
}

FeatureNames FeatureTemplate::names_at(const Dataset& data, const Subset& lines) const {
  const Cells cells(data, views_);
  FeatureNames names;
  std::string name;
  for (const std::size_t line : lines) {
    const std::size_t example = std::ranges::upper_bound(data.example_start, line) - data.example_start.begin() - 1;
    for (const Rule& rule : token_rules_) {
      cells.name(rule, example, line, name);
      names.try_emplace(hash(name), name);
    }
  }
  return names;
}

}  // namespace ssvm
