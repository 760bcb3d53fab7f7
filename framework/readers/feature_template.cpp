#include "readers/feature_template.hpp"

#include <algorithm>
#include <ssvm/labels.hpp>
#include <utility>

#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace ssvm {

FeatureTemplate::FeatureTemplate(std::string_view text, const std::string& source, std::size_t fields,
                                 std::size_t label)
    : fields_(fields), label_(label) {
  std::size_t number = 1;
  try {
    for (; !text.empty(); ++number) {
      const std::string_view line = trim(take_line(text));
      if (line.empty() || line.starts_with('#')) continue;
      if (line.starts_with('U')) {
        rules_.push_back(parse_rule(line));
      } else if (!line.starts_with('B')) {
        refuse("a template line starts with U or B, not {}", cite(line));
      } else if (line.find('%') != std::string_view::npos) {
        refuse("label pairs have weights of their own and take no features: B must stand alone");
      } else {
        has_transitions_ = true;
      }
    }
  } catch (const InputError& cause) {
    refuse("{}:{}: {}", source, number, cause.what());
  }
  if (rules_.empty()) refuse("{}:1: the template has no U line", source);
}

FeatureTemplate::Rule FeatureTemplate::parse_rule(std::string_view line) const {
  Rule rule;
  for (std::size_t at = line.find('%'); at != std::string_view::npos; at = line.find('%')) {
    const std::string_view macro = line.substr(at, line.find(']', at) - at + 1);
    const std::size_t comma = macro.find(',');
    if (!macro.starts_with("%x[") || !macro.ends_with(']') || comma == std::string_view::npos) {
      refuse("expected %x[OFFSET,COLUMN], found {}", cite(line.substr(at)));
    }
    const double offset = to_number(trim(macro.substr(3, comma - 3))).value_or(0.5);
    const double field = to_number(trim(macro.substr(comma + 1, macro.size() - comma - 2))).value_or(-1);
    if (offset != std::floor(offset) || std::abs(offset) > 1e6)
      refuse("the offset in {} is not a whole number", cite(macro));
    if (field == static_cast<double>(label_)) refuse("the column in {} is the label", cite(macro));
    const double kept = field > static_cast<double>(label_) ? field - 1 : field;
    if (field != std::floor(field) || field < 0 || kept >= static_cast<double>(fields_)) {
      refuse("the data has no column for {}; they count from 0", cite(macro));
    }
    rule.push_back(
        {std::string(line.substr(0, at)), true, static_cast<std::ptrdiff_t>(offset), static_cast<std::size_t>(kept)});
    line.remove_prefix(at + macro.size());
  }
  rule.push_back({std::string(line)});
  return rule;
}

std::string FeatureTemplate::usual(std::size_t first, std::size_t end) {
  std::string text = "B\n";
  for (std::size_t field = first; field < end; ++field) {
    for (int offset = -2; offset <= 2; ++offset) text += fmt::format("U{1},{0}:%x[{0},{1}]\n", offset, field);
    for (int offset = -1; offset <= 0; ++offset)
      text += fmt::format("U{1},{0}+:%x[{0},{1}]/%x[{2},{1}]\n", offset, field, offset + 1);
  }
  return text;
}

void FeatureTemplate::expand(const Dataset& data, std::size_t example, Feature* features) const {
  const char* const* const cells = &data.text[data.example_start[example] * data.fields];
  const auto length = static_cast<std::ptrdiff_t>(data.example_start[example + 1] - data.example_start[example]);
  std::string name;
  for (std::ptrdiff_t token = 0; token < length; ++token) {
    for (const Rule& rule : rules_) {
      name.clear();
      for (const Piece& piece : rule) {
        name += piece.text;
        if (!piece.has_cell) continue;
        const std::ptrdiff_t at = token + piece.offset;
        if (at >= 0 && at < length) {
          name += cells[at * data.fields + piece.field];
        } else {
          name += fmt::format("_B{:+}", at < 0 ? at : at - length + 1);
        }
      }
      *features++ = {hash(name), 1};
    }
  }
}

Rows FeatureTemplate::rows_of(const Dataset& data) const {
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
        const auto offset = [&, from = data.example_start[first]](std::size_t e) {
          return (data.example_start[e] - from) * rules_.size();
        };
        features.resize(offset(last));
        for (std::size_t e = first; e < last; ++e) expand(data, e, &features[offset(e)]);
        for (std::size_t at = 0; at < features.size(); at += rules_.size()) {
          std::ranges::sort(std::span(features).subspan(at, rules_.size()), {}, &Feature::id);
        }
      },
      [&](std::any& item) {
        const std::span features(std::any_cast<Batch&>(item).features);
        for (std::size_t at = 0; at < features.size(); at += rules_.size())
          rows.add(features.subspan(at, rules_.size()));
      });
  return std::move(rows).finish();
}

}  // namespace ssvm
