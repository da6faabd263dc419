"""Formats names and numbers for display. `FILTERS` exposes the functions to Jinja templates."""

from typing import Any

from wardcast.disclosure import SUPPRESSED

DISPLAY_NAMES = {
    "auroc": "AUROC",
    "mcc_f1": "MCC-F1",
    "mcc": "MCC",
    "ppv": "PPV",
    "npv": "NPV",
    "ici": "Integrated calibration error",
    "brier": "Brier score",
    "observed_expected": "Observed / expected",
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "mlp": "Neural network",
    "saps2": "SAPS II",
    "ensemble_saps2": "Ensemble on its SAPS II variables alone",
    "prevalence": "Event rate alone",
    "minmax": "Min-max",
    "cv": "Cross-validation",
    "temporal": "Later dates",
    "site": "Site",
    "cohen_kappa": "Cohen’s kappa",
    "linear_kappa": "Weighted kappa, linear",
    "quadratic_kappa": "Weighted kappa, quadratic",
    "fleiss_kappa": "Fleiss’ kappa",
    "krippendorff_alpha": "Krippendorff’s alpha",
    "gwet_ac1": "Gwet’s AC1",
    "icc_agreement": "ICC, absolute agreement",
    "icc_consistency": "ICC, consistency",
    "icc_agreement_of_mean": "ICC of the mean, absolute agreement",
    "icc_consistency_of_mean": "ICC of the mean, consistency",
    "lower_limit": "Lower limit of agreement",
    "upper_limit": "Upper limit of agreement",
}


def capitalize_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def format_name(name: str) -> str:
    return DISPLAY_NAMES.get(name, capitalize_first(name.replace("_", " ")))


def format_number(value: Any, format_spec: str = ",.0f") -> str:
    """Format `value` by `format_spec`, such as .2f or .0%. None gives a dash, and SUPPRESSED is unchanged."""
    if value is None or value == SUPPRESSED:
        return value or "–"
    if format_spec == ".0%" and (0 < value < 0.005 or 0.995 <= value < 1):
        return "<1%" if value < 0.5 else ">99%"
    text = format(value, "z" + format_spec if format_spec[0] != "+" else "+z" + format_spec[1:])
    return text.replace("-", "−")


def format_measurement(value: float) -> str:
    return format_number(value, ",.0f" if abs(value) >= 100 else ".3g")


def format_risk(value: float) -> str:
    return f"{100 * value:.3g}%"


def format_prediction_time(hours: float) -> str:
    return "at" if hours == 0 else f"{hours:g} hour{'' if hours == 1 else 's'} after"


FILTERS = {
    "sentence": capitalize_first,
    "named": format_name,
    "number": format_number,
    "measurement": format_measurement,
    "risk": format_risk,
    "prediction_time": format_prediction_time,
}
