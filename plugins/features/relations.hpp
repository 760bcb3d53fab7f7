// The weights of the relations of a labelled tree. The constant block has a column for each relation, and a row for
// each feature that a true arc has in training. Input rows would give those columns to every feature of every arc.
#pragma once

#include <sstream>
#include <unordered_map>

#include "sentence.hpp"

namespace dependency {

class Relations {
 public:
  /// The fitted state lists the features.
  explicit Relations(const ssvm::Fitted& fitted) : count_(fitted.labels.size()) {
    std::istringstream ids(fitted.state);
    for (std::uint64_t id = 0; ids >> id;) rows_.emplace(id, rows_.size());
  }

  template <class Visit>
  static void each_feature(const Sentence& sentence, std::size_t head, std::size_t word, const Visit& visit) {
    std::ranges::for_each(sentence.features_of_word(word, head < word), visit);
    std::ranges::for_each(sentence.features_of_head(head, head < word), visit);
    std::ranges::for_each(sentence.features_of_both(head, word), visit);
  }

  std::size_t rows() const { return rows_.size(); }

  void add_terms(const Sentence& sentence, std::size_t head, std::size_t word, std::size_t relation,
                 ssvm::Terms psi) const {
    each_feature(sentence, head, word, [&](std::uint64_t id) {
      if (const auto found = rows_.find(id); found != rows_.end()) psi.constant(found->second, relation);
    });
  }

  /// Adds to the potential of each word, head and relation.
  void add_scores(const Sentence& sentence, const ssvm::Table& weights, const ssvm::Potentials& phi) const {
    const std::size_t nodes = phi.parts + 1;
    std::vector<double> sums(4 * nodes * count_);
    const ssvm::Table of_words({sums.data(), count_});  // by node and direction
    const ssvm::Table of_heads({of_words.row(2 * nodes), count_});
    for (std::size_t r = 0; r < 2 * nodes; ++r) {
      add_weights(sentence.features_of_word(r / 2, r % 2 == 1), weights, of_words.row(r));
      add_weights(sentence.features_of_head(r / 2, r % 2 == 1), weights, of_heads.row(r));
    }
    for (std::size_t word = 1; word < nodes; ++word) {
      for (std::size_t head = 0; head < nodes; ++head) {
        const std::size_t direction = head < word ? 1 : 0;
        double* const scores = &phi.unary(word - 1, head * count_);
        add_row(of_words.row(2 * word + direction), scores);
        add_row(of_heads.row(2 * head + direction), scores);
        add_weights(sentence.features_of_both(head, word), weights, scores);
      }
    }
  }

 private:
  void add_row(const double* row, double* sums) const {
    for (std::size_t relation = 0; relation < count_; ++relation) sums[relation] += row[relation];
  }

  void add_weights(std::span<const std::uint64_t> ids, const ssvm::Table& weights, double* sums) const {
    for (const std::uint64_t id : ids) {
      if (const auto found = rows_.find(id); found != rows_.end()) add_row(weights.row(found->second), sums);
    }
  }

  std::size_t count_;
  std::unordered_map<std::uint64_t, std::size_t> rows_;
};

}  // namespace dependency
