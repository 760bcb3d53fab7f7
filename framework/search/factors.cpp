#include "search/factors.hpp"

#include <algorithm>
#include <cmath>

#include "scoring/block.hpp"

namespace ssvm {

void Factors::load(ScoredExample& example, std::span<const double> messages) {
  const Case task = example.task();
  example_ = &example;
  messages_ = messages;
  parts_ = task.parts;
  states_ = task.states;
  edges_.resize(task.edge_count);
  incoming_.assign(parts_ * states_, 0);
  std::vector<double> sharers(parts_, 1);
  const double* message = messages.data();
  for (std::size_t e = 0; e < edges_.size(); ++e) {
    edges_[e] = task.edge(e);
    for (const std::size_t part : {edges_[e].from, edges_[e].to}) {
      ++sharers[part];
      for (std::size_t state = 0; state < states_; ++state) incoming_[part * states_ + state] += message[state];
      message += states_;
    }
  }
  const Table losses(example.loss_table(SSVM_PER_PART));
  shares_.resize(incoming_.size());
  for (std::size_t part = 0; part < parts_; ++part) {
    for (std::size_t state = 0; state < states_; ++state)
      shares_[part * states_ + state] = losses(part, state) / sharers[part];
  }
}

std::span<const double> Factors::violations(std::size_t factor) {
  const Potentials phi(example_->query().task, example_->query().potentials);
  if (factor < parts_) {
    violations_.resize(states_);
    for (std::size_t a = 0; a < states_; ++a)
      violations_[a] = phi.unary(factor, a) + shares_[factor * states_ + a] + incoming_[factor * states_ + a];
  } else {
    const std::size_t e = factor - parts_;
    const double* const of_from = &messages_[2 * e * states_];
    const double* const of_to = of_from + states_;
    const double* const shares_of_to = &shares_[edges_[e].to * states_];
    violations_.resize(states_ * states_);
    for (std::size_t a = 0; a < states_; ++a) {
      const double own = shares_[edges_[e].from * states_ + a] - of_from[a];
      const double* const pairs = phi.pairs(e).row(a);
      for (std::size_t b = 0; b < states_; ++b)
        violations_[a * states_ + b] = pairs[b] + own + (shares_of_to[b] - of_to[b]);
    }
  }
  const double of_truth = violations_[true_state(factor)];
  for (double& violation : violations_) violation -= of_truth;
  return violations_;
}

double Factors::loss(std::size_t factor, std::size_t state) const {
  if (factor < parts_) return shares_[factor * states_ + state];
  const auto [from, to] = edges_[factor - parts_];
  return shares_[from * states_ + state / states_] + shares_[to * states_ + state % states_];
}

double Factors::highest_loss(std::size_t factor) const {
  if (factor < parts_) return std::ranges::max(std::span(&shares_[factor * states_], states_));
  return highest_loss(edges_[factor - parts_].from) + highest_loss(edges_[factor - parts_].to);
}

std::size_t Factors::true_state(std::size_t factor) const {
  const std::int32_t* const truth = example_->query().task.truth;
  if (factor < parts_) return truth[factor];
  const auto [from, to] = edges_[factor - parts_];
  return truth[from] * states_ + truth[to];
}

Marginal Factors::marginal(std::size_t factor, std::size_t state, double probability) const {
  if (factor < parts_) return {0, static_cast<std::uint32_t>(factor), static_cast<std::int32_t>(state), 0, probability};
  return {1, static_cast<std::uint32_t>(factor - parts_), static_cast<std::int32_t>(state / states_),
          static_cast<std::int32_t>(state % states_), probability};
}

double Factors::bound() {
  long double sum = 0;
  double size = 0;  // of the numbers that the sum is made of, beside the potentials
  for (std::size_t factor = 0; factor < count(); ++factor) {
    const std::span<const double> own = violations(factor);
    const auto worst = std::ranges::max_element(own);
    sum += *worst + loss(factor, true_state(factor));
    size += *worst + loss(factor, worst - own.begin());
  }
  for (const double message : messages_) size += std::abs(message);
  return static_cast<double>(sum) + 4 * epsilon * size;
}

}  // namespace ssvm
