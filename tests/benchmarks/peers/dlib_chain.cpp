// dlib_chain DATA C GAP THREADS MODEL
// The margin-rescaled chain under Hamming loss, solved by dlib with a plain Viterbi oracle. C is on the
// summed risk and GAP is absolute. Labels and features count from 1. MODEL gets the weights, one a line:
// features × labels, then transitions.
#include <dlib/svm_threaded.h>

#include <fstream>
#include <iomanip>
#include <sstream>

namespace {

using Dense = dlib::matrix<double, 0, 1>;
using Sparse = std::vector<std::pair<unsigned long, double>>;

struct Sequence {
  std::vector<Sparse> rows;
  std::vector<long> labels;
};

struct Data {
  explicit Data(const char* path) {
    std::ifstream file(path);
    std::string last_qid;
    for (std::string line; std::getline(file, line);) {
      std::istringstream words(line);
      long label = 0;
      std::string qid;
      words >> label >> qid;
      if (qid != std::exchange(last_qid, qid)) sequences.emplace_back();
      sequences.back().labels.push_back(label - 1);
      labels = std::max(labels, label);
      Sparse& row = sequences.back().rows.emplace_back();
      long index = 0;
      char colon = 0;
      for (double value = 0; words >> index >> colon >> value; features = std::max(features, index))
        row.emplace_back(index - 1, value);
    }
  }

  std::vector<Sequence> sequences;
  long labels = 0, features = 0;
};

class Chain : public dlib::structural_svm_problem_threaded<Dense, Sparse> {
 public:
  Chain(const Data& data, unsigned long threads)
      : structural_svm_problem_threaded(threads), data_(data), k_(data.labels) {}

  long get_num_dimensions() const override { return (data_.features + k_) * k_; }
  long get_num_samples() const override { return static_cast<long>(data_.sequences.size()); }

  void get_truth_joint_feature_vector(long e, Sparse& psi) const override {
    psi = psi_of(data_.sequences[e], data_.sequences[e].labels);
  }

  void separation_oracle(long e, const Dense& w, double& loss, Sparse& psi) const override {
    const Sequence& x = data_.sequences[e];
    const long length = static_cast<long>(x.rows.size());
    dlib::matrix<double> best = dlib::ones_matrix<double>(length, k_);
    dlib::matrix<long> before(length, k_);
    for (long t = 0; t < length; ++t) {
      best(t, x.labels[t]) = 0;
      for (const auto& [feature, value] : x.rows[t]) {
        for (long b = 0; b < k_; ++b) best(t, b) += value * w(static_cast<long>(feature) * k_ + b);
      }
      for (long b = 0; t > 0 && b < k_; ++b) {
        double highest = -HUGE_VAL;
        for (long a = 0; a < k_; ++a) {
          const double score = best(t - 1, a) + w(transition(a, b));
          if (score > highest) std::tie(highest, before(t, b)) = std::pair(score, a);
        }
        best(t, b) += highest;
      }
    }
    std::vector<long> y(length, dlib::index_of_max(dlib::rowm(best, length - 1)));
    for (long t = length - 1; t > 0; --t) y[t - 1] = before(t, y[t]);
    loss = 0;
    for (long t = 0; t < length; ++t) loss += y[t] != x.labels[t] ? 1 : 0;
    psi = psi_of(x, y);
  }

 private:
  long transition(long a, long b) const { return (data_.features + a) * k_ + b; }

  Sparse psi_of(const Sequence& x, const std::vector<long>& y) const {
    Sparse psi;
    for (std::size_t t = 0; t < y.size(); ++t) {
      for (const auto& [feature, value] : x.rows[t]) psi.emplace_back(feature * k_ + y[t], value);
      if (t > 0) psi.emplace_back(transition(y[t - 1], y[t]), 1);
    }
    return psi;
  }

  const Data& data_;
  long k_;
};

}  // namespace

int main(int count, char** arguments) try {
  if (count != 6) return 2;
  const Data data(arguments[1]);
  Chain problem(data, std::stoul(arguments[4]));
  // dlib's C and its stopping gap are on the mean risk.
  problem.set_c(std::stod(arguments[2]) * static_cast<double>(data.sequences.size()));
  problem.set_epsilon(std::stod(arguments[3]) / problem.get_c());
  problem.be_verbose();
  std::cout << std::setprecision(12);
  Dense w;
  dlib::oca()(problem, w);
  std::ofstream model(arguments[5]);
  for (const double weight : w) model << std::setprecision(17) << weight << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
