// Sums over projective trees with one word under the root, on the spans of Eisner's algorithm. The inside pass gives
// each span the logarithm of its total weight. The outside pass hands each span's probability down to its two halves.
#pragma once

#include <utility>
#include <vector>

#include "log_sums.hpp"

class InsideOutside {
 public:
  /// Both tables have a row for each word, and a column for the root and each word. Returns log Z.
  static double run(std::size_t words, const ssvm::Table& scores, const ssvm::Table& p) {
    return InsideOutside(words).sum(scores, p);
  }

 private:
  struct Span {
    double inside = 0, probability = 0;
  };
  using Halves = std::pair<Span&, Span&>;

  explicit InsideOutside(std::size_t words) : words_(words), complete_(words * words), arcs_(words * words) {}

  Span& complete(std::size_t head, std::size_t end) { return complete_[head * words_ + end]; }
  Span& arc(std::size_t head, std::size_t word) { return arcs_[head * words_ + word]; }

  // The ways to split what lies between two words, for k below their distance.
  auto under_arc(std::size_t left, std::size_t right) {
    return [=, this](std::size_t k) { return Halves(complete(left, left + k), complete(right, left + k + 1)); };
  }
  auto descendants(std::size_t head, std::size_t end) {
    const std::size_t first = head < end ? head + 1 : end;
    return [=, this](std::size_t k) { return Halves(arc(head, first + k), complete(first + k, end)); };
  }

  static double weight_of(const Halves& halves) { return halves.first.inside + halves.second.inside; }

  template <class Splits>
  static double total(std::size_t count, const Splits& split) {
    return log_sum_of(count, [&](std::size_t k) { return weight_of(split(k)); });
  }

  static void add_probability(const Halves& halves, double probability) {
    halves.first.probability += probability;
    halves.second.probability += probability;
  }

  template <class Splits>
  static void hand_down(double probability, std::size_t count, const Splits& split) {
    divide_among(
        probability, count, [&](std::size_t k) { return weight_of(split(k)); },
        [&](std::size_t k, double part) { add_probability(split(k), part); });
  }

  double sum(const ssvm::Table& scores, const ssvm::Table& p) {
    for (std::size_t width = 1; width < words_; ++width) {
      for (std::size_t left = 0, right = width; right < words_; ++left, ++right) {
        const double under = total(width, under_arc(left, right));
        arc(left, right).inside = under + scores(right, left + 1);
        arc(right, left).inside = under + scores(left, right + 1);
        complete(left, right).inside = total(width, descendants(left, right));
        complete(right, left).inside = total(width, descendants(right, left));
      }
    }
    const auto sides_of = [&](std::size_t word) { return Halves(complete(word, 0), complete(word, words_ - 1)); };
    const auto under_root = [&](std::size_t word) { return scores(word, 0) + weight_of(sides_of(word)); };
    divide_among(1, words_, under_root, [&](std::size_t word, double part) {
      p(word, 0) = part;
      add_probability(sides_of(word), part);
    });
    for (std::size_t width = words_; --width > 0;) {
      for (std::size_t left = 0, right = width; right < words_; ++left, ++right) {
        hand_down(complete(left, right).probability, width, descendants(left, right));
        hand_down(complete(right, left).probability, width, descendants(right, left));
        p(right, left + 1) = arc(left, right).probability;
        p(left, right + 1) = arc(right, left).probability;
        hand_down(p(right, left + 1) + p(left, right + 1), width, under_arc(left, right));
      }
    }
    return log_sum_of(words_, under_root);
  }

  std::size_t words_;
  std::vector<Span> complete_, arcs_;
};
