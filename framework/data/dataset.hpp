#pragma once

#include <ssvm/abi.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "data/rows.hpp"
#include "support/note.hpp"

namespace ssvm {

/// Offsets that cut a list into one run per example: example e has [start[e], start[e + 1]).
using Starts = std::vector<std::size_t>;

/// A choice of examples, by their numbers in a data set.
using Subset = std::vector<std::size_t>;

template <class T>
std::vector<T> chosen_from(const std::vector<T>& all, const Subset& chosen) {
  std::vector<T> some(chosen.size());
  std::ranges::transform(chosen, some.begin(), [&](std::size_t i) { return all[i]; });
  return some;
}

/// The ids from `first` up to, but not including, `second`.
using IdRange = std::pair<std::uint64_t, std::uint64_t>;

/// The features of a table that are not scaled like the others.
struct FeatureGroups {
  std::vector<IdRange> one_hot;  // which stay 0 or 1
  std::vector<IdRange> counts;   // each of which is scaled to unit length in each row
  std::vector<IdRange> words;    // those among the counts that are first weighted by their rarity
};

using FeatureNames = std::unordered_map<std::uint64_t, std::string>;  // by id

/// What a reader has seen of the fields that give features, by their names in a message.
struct FieldFacts {
  std::map<std::string, double> gaps;          // the share of the lines that lack a field, if any do
  std::map<std::string, std::size_t> lengths;  // of those that are vectors
};

/// Keeps one copy of each distinct text, at a fixed address.
class TextPool {
 public:
  /// The copy, and whether it is new.
  std::pair<const char*, bool> intern(std::string_view text);

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard's name
  };
  std::unordered_set<std::string, Hash, std::equal_to<>> texts_;
};

/// Examples, each of one or more lines with a row and a label. Of a file, only lines that hold data count here.
struct Dataset {
  /// Examples in memory. With no `example_start`, each row is one; with no labels, they are for prediction.
  static Dataset of(const Rows& rows, std::span<const std::string> labels, Starts example_start = {},
                    std::vector<double> weights = {});

  double weight(std::size_t example) const { return weights.empty() ? 1 : weights[example]; }
  std::size_t size() const { return example_start.size() - 1; }
  std::size_t lines() const { return labels.size(); }
  Subset all() const;
  /// Its number among the examples as they were read, of which these may be a part.
  std::size_t number_of(std::size_t example) const {
    return example_numbers.empty() ? example : example_numbers[example];
  }
  /// "file:line" of a line of an example; in memory, "example 3", from 0.
  std::string where(std::size_t example, std::size_t line = 0) const;

  void require_sound_weights() const;
  /// Puts the share of the lines whose text in this field is empty or _ among the facts.
  void count_gaps(std::size_t field, const std::string& name);

  /// Appends a line to the example being built.
  void add_line(std::string_view label, std::size_t number);
  void end_example();
  /// A lasting copy of text from line `number`, which must be UTF-8.
  const char* keep(std::string_view text, std::size_t number);

  std::string source;
  bool is_file = true;
  bool is_table = false;           // its columns may lack values, and in a file they have all sorts of units
  bool is_usually_scaled = false;  // as a table's file is, but for a large sparse one, which centring would fill
  bool holds_text = false;         // each row is the bytes of a string, for a kernel
  std::uint64_t content_hash = 0;
  Starts example_start{0};
  std::vector<std::size_t> line_numbers;
  std::vector<std::size_t> example_numbers;  // empty if no example has been left out

  unsigned kind = 0;  // such as SSVM_CLASSES, where the file itself says what its labels are
  bool labelled = false;
  std::string unknown;            // the label that stands for an unknown one, or "none"; empty if the user has not said
  bool labels_are_codes = false;  // the file declares them, so 1.1 is not 1.10
  std::vector<const char*> labels;
  std::vector<double> targets;  // the labels as numbers, or NaN
  Rows rows;
  FeatureGroups feature_groups;
  FieldFacts field_facts;
  std::vector<double> weights;       // a factor on each example's C; empty if all are 1
  std::vector<double> line_weights;  // a factor on the loss of each line's label; empty if all are 1

  bool grouped = false;                    // by qid or by blank lines
  bool holds_records = false;              // each line is its own label and text, for the features plugin to read
  bool names_documents = false;            // has the `#docid` comments of a ranking file
  std::vector<std::string> example_names;  // each example's qid
  std::vector<std::size_t> groups;         // examples with one number here share a fold; empty if none need to

  std::size_t fields = 0;
  std::vector<const char*> text;  // lines × fields
  std::string verbatim;           // a column file, to write back with predictions
  std::size_t verbatim_line = 1;  // the number of its first line

  Starts edge_start;  // empty when there is no edge file
  std::vector<ssvm_edge> edges;
  Rows edge_rows;

  /// What the file says of a features plugin's options, for those that the user leaves open.
  std::map<std::string, std::string> implied_options;
  Notes notes;                                          // what the user should know about how the file was read
  std::shared_ptr<const FeatureNames> attribute_names;  // of a CRFsuite file, or of a table's words
  std::shared_ptr<TextPool> pool = std::make_shared<TextPool>();
};

/// Of the rows and the labels, for data that no file has given one.
std::uint64_t content_hash_of(const Dataset& data);

/// Some of the examples, with only the features that they use.
Dataset only(const Dataset& data, const Subset& examples);

/// The same lines, each as an example of its own. The old examples become groups.
Dataset single_lines(Dataset data);

}  // namespace ssvm
