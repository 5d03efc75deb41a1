// The results of `check`, `fleet` and `doctor` as JSON.
#include "reports/formats/json/json.hpp"
#include "reports/formats/json/run_json.hpp"
#include "reports/gate/budget_check.hpp"
#include "reports/present/documents.hpp"
#include "reports/qualify/diagnosis.hpp"
#include "reports/qualify/fleet.hpp"
#include "reports/qualify/reference.hpp"

namespace gpuwork {
namespace {

JsonMember exit_code_member(const auto& result) { return {"exit_code", static_cast<int>(result.exit_code())}; }

JsonMember gpu_members(const Device& device) {
  return members_of(json_object({{"model", device.name}, GPUWORK_MEMBERS(device, host, id, uuid, pci_address)}));
}

}  // namespace

GPUWORK_TO_JSON(CheckedBudget, name, kind, metric, value, min, max, fails)

Json json_of(const BudgetCheck& check) {
  return json_object({exit_code_member(check), GPUWORK_MEMBERS(check, rows, failures, obstacles)});
}

void to_json(Json& json, const ReferenceRow& row) {
  json = json_object({gpu_members(row.device),
                      {"name", row.figure.title},
                      GPUWORK_MEMBERS(row.figure, unit, value),
                      GPUWORK_MEMBERS(row, reference, fails)});
}

Json json_of(const ReferenceCheck& check) {
  return json_object(
      {exit_code_member(check), {"reference", check.model}, GPUWORK_MEMBERS(check, rows, failures, obstacles, notes)});
}

void to_json(Json& json, const FleetFigure& figure) {
  json = json_object({{"name", figure.usual.title},
                      {"unit", figure.usual.unit},
                      GPUWORK_MEMBERS(figure, gpus, worst),
                      {"median", figure.usual.value},
                      {"best", figure.best}});
}

GPUWORK_TO_JSON(FleetModel, name, gpus, figures)

void to_json(Json& json, const OddGpu& gpu) {
  json = json_object({{"file", gpu.file}, gpu_members(gpu.device), {"reasons", gpu.reasons}});
}

Json json_of(const Fleet& fleet) {
  return json_object({exit_code_member(fleet), GPUWORK_MEMBERS(fleet, odd, obstacles, notes, models)});
}

void to_json(Json& json, const Symptom& check) {
  json =
      json_object({{"topic", check.topic}, {"result", check.standing}, GPUWORK_MEMBERS(check, text, timer_error_ns)});
}

Json json_of(const Diagnosis& diagnosis) {
  return json_object({exit_code_member(diagnosis), GPUWORK_MEMBERS(diagnosis, checks, devices)});
}

}  // namespace gpuwork
