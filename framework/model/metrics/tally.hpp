#pragma once

#include "model/metrics.hpp"

namespace ssvm {

/// Which labels each example got right, added or missed.
class Tally {
 public:
  /// Counts the labels of classes and sets, or else chunks.
  Tally(const Predictions& predictions, LabelKind kind);

  /// With example e counted times[e] times. The model's labels come first, unless chunks are counted.
  std::vector<LabelScore> scores(std::span<const double> times) const;
  bool is_flawless(std::size_t example) const;

 private:
  struct Event {
    std::size_t label;
    double LabelScore::* outcome;
  };

  void compare_lines(std::span<const std::string> truth, std::span<const std::string> predicted);
  template <class Item, class Name>
  void compare(const std::vector<Item>& truth, const std::vector<Item>& predicted, const Name& name_of);
  std::size_t index_of(std::string_view label);

  std::map<std::string, std::size_t, std::less<>> indices_;
  std::vector<LabelScore> blank_;
  std::vector<Event> events_;
  Starts start_{0};
};

}  // namespace ssvm
