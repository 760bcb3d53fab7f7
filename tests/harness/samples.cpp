#include "harness/samples.hpp"

#include <fmt/format.h>

#include <map>
#include <numeric>

#include "harness/harness.hpp"
#include "support/text.hpp"

namespace ssvm::test {
namespace {

std::string random_row(Random& random) {
  return fmt::format(" 1:{:.3f} 2:{:.3f} 3:{:.3f}\n", random.normal(), random.normal(), random.normal());
}

}  // namespace

std::string random_sequences(Random& random, std::size_t count, std::size_t longest, std::size_t labels) {
  std::string text;
  for (std::size_t e = 0; e < count; ++e) {
    for (std::size_t left = e == 0 ? labels : 1 + random.below(longest); left > 0; --left) {
      text += fmt::format("{} qid:{}", e == 0 ? left - 1 : random.below(labels), e) + random_row(random);
    }
  }
  return text;
}

std::string random_edges(Random& random, const std::string& sequences) {
  std::map<std::string, std::size_t> nodes;
  for (const std::string& line : lines_of(sequences)) ++nodes[words(line)[1].substr(4)];
  std::string text;
  for (const auto& [qid, count] : nodes) {
    for (std::size_t left = random.below(3 * (count - 1)); left > 0; --left) {
      const std::size_t from = random.below(count);
      text += fmt::format("{} {} {}", qid, from, (from + 1 + random.below(count - 1)) % count) +
              (left % 2 == 0 ? "\n" : random_row(random));
    }
  }
  return text;
}

std::string random_label_sets(Random& random, std::size_t count) {
  std::string text;
  for (std::size_t e = 0; e < count; ++e) {
    std::vector<std::string> set;
    for (const char* label : {"0", "1", "2", "3", "4"}) {
      if (e == 0 || (e > 1 && random.below(3) == 0)) set.emplace_back(label);
    }
    text += join(set, ",") + random_row(random);
  }
  return text;
}

std::string random_treebank(Random& random, std::size_t count, std::size_t longest) {
  std::string text;
  for (std::size_t e = 0; e < count; ++e, text += '\n') {
    std::vector<std::size_t> order(1 + random.below(longest));
    std::iota(order.begin(), order.end(), 1);
    random.shuffle(order);
    std::vector<std::size_t> heads(order.size() + 1);
    for (std::size_t i = 1; i < order.size(); ++i) heads[order[i]] = order[random.below(i)];
    for (std::size_t word = 1; word <= order.size(); ++word) {
      text +=
          fmt::format("{}\tw{}\t_\tT{}\t_\t_\t{}\tdep\t_\t_\n", word, random.below(9), random.below(4), heads[word]);
    }
  }
  return text;
}

std::string random_costs(Random& random, std::size_t labels) {
  std::string text = "true";
  for (std::size_t guess = 0; guess < labels; ++guess) text += fmt::format(",{}", guess);
  for (std::size_t truth = 0; truth < labels; ++truth) {
    text += fmt::format("\n{}", truth);
    for (std::size_t guess = 0; guess < labels; ++guess)
      text += fmt::format(",{:.2f}", guess == truth || random.below(6) == 0 ? 0 : 4 * random.uniform());
  }
  return text;
}

}  // namespace ssvm::test
