// A whole structure on Python objects. The host sees an example as its number, and two outputs: the truth, and the
// rival that the latest search on this thread has found. That is enough, since a learner turns each rival into a
// constraint before it searches again. Ψ is counted from the truth's, which no constraint sees.
#include "python/plugins.hpp"

namespace ssvm::python {
namespace {

enum State : std::uint8_t { truth, rival };

struct Rival {
  const ssvm_example* example = nullptr;
  double loss = 0;
  std::vector<std::pair<std::uint32_t, double>> difference;  // Ψ(rival) − Ψ(truth)
};

thread_local Rival latest;

struct Structure {
  static const Structure& at(const void* self) { return *static_cast<const Structure*>(self); }

  static int fit(const ssvm_settings* /*settings*/, const ssvm_example* /*examples*/, std::size_t /*count*/,
                 const ssvm_sink* sink, ssvm_error* /*error*/) {
    const ssvm_fitted nothing{};
    sink->fitted(sink->host, &nothing);
    return 0;
  }

  static int open(const ssvm_settings* settings, const ssvm_fitted* /*fitted*/, void** self, ssvm_layout* layout,
                  ssvm_error* /*error*/) {
    *self = settings->user;
    *layout = {.constant = {"w", 1, at(*self).dimension}, .flags = SSVM_NO_POTENTIALS};
    return 0;
  }

  static int shape(const void* /*self*/, const ssvm_example* /*example*/, ssvm_shape* shape, ssvm_error* /*error*/) {
    *shape = {.parts = 1, .states = 2};
    return 0;
  }

  static int true_output(const void* /*self*/, const ssvm_case* /*task*/, std::int32_t* y, ssvm_error* /*error*/) {
    *y = truth;
    return 0;
  }

  static int terms(const void* /*self*/, const ssvm_case* /*task*/, const std::int32_t* y, ssvm_terms* terms,
                   ssvm_error* /*error*/) {
    if (*y == truth) return 0;
    for (const auto& [index, value] : latest.difference) Terms(*terms).constant(index, 0, value);
    return 0;
  }

  static int spell(const void* /*self*/, const ssvm_case* /*task*/, const std::int32_t* y, const ssvm_sink* sink,
                   ssvm_error* /*error*/) {
    sink->text(sink->host, *y == truth ? "right" : "wrong");
    return 0;
  }

  /// The baseline asks about rivals that no search has found, and needs only that they cost more than the truth.
  static int loss(const void* /*self*/, const ssvm_case* task, const std::int32_t* y, double* value,
                  ssvm_error* /*error*/) {
    const bool is_found = latest.example == task->example;
    *value = *y == truth ? 0 : is_found ? latest.loss : 1;
    return 0;
  }

  static int argmax(const void* self, const ssvm_query* query, std::int32_t* y, double* /*bound*/, ssvm_error* error) {
    return at(self).search("best", *query, *y, error);
  }

  static int most_violated(const void* self, const ssvm_query* query, const ssvm_violation* violation, std::int32_t* y,
                           double* /*bound*/, ssvm_error* error) {
    return at(self).search(violation->rescaling == SSVM_SLACK ? "slack" : "margin", *query, *y, error);
  }

  int search(const char* goal, const ssvm_query& query, std::int32_t& y, ssvm_error* error) const {
    return plugins.enter(error, [&] {
      const auto example = static_cast<std::size_t>(query.task.example->targets[0]);
      const std::span w(query.scores.block[SSVM_CONSTANT].data, dimension);
      const auto [loss, indices, values] =
          find_rival(goal, example, array_of(w))
              .cast<std::tuple<double, std::optional<Array<std::uint32_t>>, Array<double>>>();
      latest.example = query.task.example;
      latest.loss = loss;
      latest.difference.clear();
      for (std::uint32_t k = 0; const double value : span_of(values)) {
        if (value != 0) latest.difference.emplace_back(indices ? indices->at(k) : k, value);
        ++k;
      }
      y = loss == 0 && latest.difference.empty() ? truth : rival;
    });
  }

  Plugins& plugins;
  py::object find_rival;
  std::size_t dimension;
  ssvm_features features_table = {};
  ssvm_loss loss_table = {};
  ssvm_oracle oracle_table = {};
};

}  // namespace

void add_structure(Plugins& plugins, const py::object& structure, bool is_exact) {
  const auto own = std::make_shared<Structure>(
      Structure{plugins, structure.attr("rival"), structure.attr("dimension").cast<std::size_t>()});
  own->features_table = {.size = sizeof(ssvm_features),
                         .usual_loss = python_plugin,
                         .fit = Structure::fit,
                         .open = Structure::open,
                         .close = close_nothing,
                         .shape = Structure::shape,
                         .truth = Structure::true_output,
                         .terms = Structure::terms,
                         .spell = Structure::spell,
                         .user = own.get()};
  own->loss_table = {.size = sizeof(ssvm_loss), .open = open_as_user, .close = close_nothing, .value = Structure::loss};
  own->oracle_table = {.size = sizeof(ssvm_oracle),
                       .guarantee = is_exact ? SSVM_EXACT : SSVM_APPROXIMATE,
                       .margin_forms = SSVM_ANY_LOSS,
                       .slack_forms = SSVM_ANY_LOSS,
                       .open = open_as_user,
                       .close = close_nothing,
                       .argmax = Structure::argmax,
                       .most_violated = Structure::most_violated,
                       .user = own.get()};
  plugins.add(own, {{.name = python_plugin, .features = &own->features_table},
                    {.name = python_plugin, .loss = &own->loss_table},
                    {.name = python_plugin, .oracle = &own->oracle_table}});
}

}  // namespace ssvm::python
