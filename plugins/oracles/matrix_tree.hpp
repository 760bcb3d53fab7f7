// Sums over all trees with one word under the root. By the matrix-tree theorem that is a determinant of the arcs'
// Laplacian. Eliminating word k from it multiplies the sum by the pivot d = Σₕ w(h → k), and adds w(h → k) · w(k → m) /
// d to each w(h → m). Nothing is subtracted (Grassmann, Taksar and Heyman, 1985), so the work can be done in
// logarithms, on scores of any range. The root counts only in the last word's pivot, which leaves it one dependent. The
// marginals are the derivatives of log Z, taken back through those steps.
#pragma once

#include <numeric>
#include <vector>

#include "log_sums.hpp"

class MatrixTree {
 public:
  /// Both tables have a row for each word, and a column for the root and each word. Returns log Z.
  static double run(std::size_t words, const ssvm::Table& scores, const ssvm::Table& p) {
    return MatrixTree(words).sum(scores, p);
  }

 private:
  struct Arc {
    double weight = ssvm::forbidden;  // its logarithm
    double derivative = 0;            // of log Z by that
  };

  explicit MatrixTree(std::size_t words) : arcs_((words + 1) * (words + 1)), nodes_(words + 1), pivots_(words + 1) {
    std::iota(nodes_.begin(), nodes_.end(), 0);
  }

  /// By places in `nodes_`.
  Arc& arc(std::size_t head, std::size_t word) { return arcs_[nodes_[word] * nodes_.size() + nodes_[head]]; }

  double sum(const ssvm::Table& scores, const ssvm::Table& p) {
    const std::size_t words = nodes_.size() - 1;
    for_each_arc(words + 1, [&](std::size_t h, std::size_t m) { arc(h, m).weight = scores(m - 1, h); });
    for (std::size_t k = words; k > 1; --k) {
      choose_word(k);
      pivots_[k] = log_sum_of(k - 1, [&](std::size_t h) { return arc(h + 1, k).weight; });
      if (pivots_[k] == ssvm::forbidden) return ssvm::forbidden;
      for_each_arc(k,
                   [&](std::size_t h, std::size_t m) { arc(h, m).weight = log_sum(arc(h, m).weight, via(h, k, m)); });
    }
    pivots_[1] = arc(0, 1).weight;
    arc(0, 1).derivative = 1;
    for (std::size_t k = 2; k <= words; ++k) differentiate_step(k);
    for_each_arc(words + 1, [&](std::size_t h, std::size_t m) {
      const double share = share_of(scores(nodes_[m] - 1, nodes_[h]), arc(h, m).weight);
      p(nodes_[m] - 1, nodes_[h]) = std::clamp(arc(h, m).derivative * share, 0.0, 1.0);
    });
    return std::reduce(pivots_.begin(), pivots_.end());
  }

  /// Among the first so many nodes.
  template <class Visit>
  static void for_each_arc(std::size_t nodes, const Visit& visit) {
    for (std::size_t word = 1; word < nodes; ++word) {
      for (std::size_t head = 0; head < nodes; ++head) {
        if (head != word) visit(head, word);
      }
    }
  }

  /// Puts the word with the best arc from another word at place k. So one that only the root may take is left to the
  /// end.
  void choose_word(std::size_t k) {
    std::size_t chosen = k;
    double best = ssvm::forbidden;
    for_each_arc(k + 1, [&](std::size_t head, std::size_t word) {
      if (head == 0 || arc(head, word).weight <= best) return;
      best = arc(head, word).weight;
      chosen = word;
    });
    std::swap(nodes_[chosen], nodes_[k]);
  }

  double via(std::size_t head, std::size_t k, std::size_t word) {
    return arc(head, k).weight - pivots_[k] + arc(k, word).weight;
  }

  void differentiate_step(std::size_t k) {
    double by_pivot = 1;
    for_each_arc(k, [&](std::size_t h, std::size_t m) {
      const double derivative = arc(h, m).derivative * share_of(via(h, k, m), arc(h, m).weight);
      arc(h, k).derivative += derivative;
      arc(k, m).derivative += derivative;
      by_pivot -= derivative;
    });
    for (std::size_t h = 1; h < k; ++h) arc(h, k).derivative += by_pivot * share_of(arc(h, k).weight, pivots_[k]);
  }

  std::vector<Arc> arcs_;
  std::vector<std::size_t> nodes_;  // the root, and then the words, of which the last is eliminated first
  std::vector<double> pivots_;      // their logarithms, by place
};
