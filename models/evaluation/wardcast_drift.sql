-- The drift of a stored model's inputs and risks from their training distributions, overall and by month.
{{ config(alias='drift', schema=none, docs={'show': true}) }}

{#- The normal quantile for p = 0.0001, because a year of monitoring makes about 1,000 comparisons. #}
{% set z_critical = 3.719 %}

with bins as (
    select
        study,
        variable,
        aggregate,
        bin_from,
        bin_before,
        n,
        missing_share,
        mean,
        sd
    from {{ wardcast.ref_fit_table('reference_bins') }}
),

studies as (select * from {{ ref('wardcast_studies') }}),

scores as (select * from {{ ref('wardcast_scores') }}),

episodes as (select * from {{ ref('wardcast_episodes') }}),

training as (
    select
        bins.study,
        bins.variable,
        bins.aggregate,
        aggregates.is_zero_when_absent is true as is_zero_when_absent,
        bins.missing_share,
        bins.mean,
        bins.sd,
        sum(bins.n) as known_n,
        count(*) - 1 as degrees_of_freedom
    from bins
    left join {{ ref('wardcast_seed_aggregates') }} as aggregates on {{ wardcast.matches_aggregate('bins.aggregate') }}
    group by all
),

periods as (
    select study, episode_id, person_id, cast(null as date) as month from episodes
    where exclusion is null
    union all
    select
        episodes.study,
        episodes.episode_id,
        episodes.person_id,
        cast(date_trunc('month', {{ wardcast.to_local('episodes.predict_at') }}) as date) as month
    from episodes
    inner join studies on episodes.study = studies.study
    where episodes.exclusion is null and not cast(json_extract(studies.settings, 'dates_shifted') as boolean)
),

observed as (
    select study, episode_id, variable, aggregate, value from {{ ref('wardcast_features') }}
    union all
    select study, episode_id, 'risk' as variable, 'score' as aggregate, risk as value from scores
),

episode_values as (
    select
        periods.study,
        periods.month,
        periods.person_id,
        training.variable,
        training.aggregate,
        coalesce(observed.value, if(training.is_zero_when_absent, 0, null)) as value,
        observed.value is not null and (observed.value != 0 or not training.is_zero_when_absent) as is_recorded
    from periods
    inner join training on periods.study = training.study
    left join observed
        on periods.study = observed.study
        and periods.episode_id = observed.episode_id
        and training.variable = observed.variable
        and training.aggregate = observed.aggregate
),

totals as (
    select
        study,
        month,
        variable,
        aggregate,
        count(*) as n,
        count(value) as known_n,
        count(*) filter (where is_recorded) as recorded_n,
        count(distinct person_id) as people,
        count(distinct person_id) filter (where value is not null) as known_people,
        count(distinct person_id) filter (where is_recorded) as recorded_people,
        count(distinct person_id) filter (where not is_recorded) as unrecorded_people,
        cast(sum({{ wardcast.cast_decimal('value') }}) as double) / count(value) as mean
    from episode_values
    group by all
),

-- A pseudocount of 0.5 per bin keeps the PSI finite when a bin is empty.
bin_fractions as (
    select
        episode_values.study,
        episode_values.month,
        episode_values.variable,
        episode_values.aggregate,
        bins.bin_from,
        (count(*) filter (where episode_values.value >= bins.bin_from and episode_values.value < bins.bin_before) + 0.5)
        / (count(*) + 0.5 * (training.degrees_of_freedom + 1)) as observed_fraction,
        (bins.n + 0.5) / (training.known_n + 0.5 * (training.degrees_of_freedom + 1)) as training_fraction
    from episode_values
    inner join bins
        on episode_values.study = bins.study
        and episode_values.variable = bins.variable
        and episode_values.aggregate = bins.aggregate
    inner join training
        on episode_values.study = training.study
        and episode_values.variable = training.variable
        and episode_values.aggregate = training.aggregate
    where episode_values.value is not null
    group by
        episode_values.study, episode_values.month, episode_values.variable, episode_values.aggregate,
        bins.bin_from, bins.n, training.known_n, training.degrees_of_freedom
),

stability as (
    select
        study,
        month,
        variable,
        aggregate,
        sum((observed_fraction - training_fraction) * ln(observed_fraction / training_fraction) order by bin_from)
            as psi
    from bin_fractions
    group by all
),

-- Without drift, PSI / (1/n + 1/m) is approximately chi-squared. The quantile uses the Wilson-Hilferty approximation.
compared as (
    select
        totals.*,
        stability.psi,
        training.mean as training_mean,
        (totals.mean - training.mean) / training.sd as shift,
        1 - totals.known_n / totals.n as observed_missing,
        training.missing_share as training_missing,
        training.known_n / (1 - training.missing_share) as training_n,
        (totals.n * observed_missing + training_n * training_missing) / (totals.n + training_n) as pooled_missing,
        totals.known_people >= 20 and stability.psi > greatest(
            0.25,
            (1 / totals.known_n + 1 / training.known_n) * training.degrees_of_freedom
            * pow(
                1 - 2 / (9 * training.degrees_of_freedom)
                + {{ z_critical }} * sqrt(2 / (9 * training.degrees_of_freedom)),
                3
            )
        ) as values_drifted,
        totals.people >= 20 and abs(observed_missing - training_missing) > greatest(
            0.2, {{ z_critical }} * sqrt(pooled_missing * (1 - pooled_missing) * (1 / totals.n + 1 / training_n))
        ) as recording_drifted
    from totals
    inner join training
        on totals.study = training.study
        and totals.variable = training.variable
        and totals.aggregate = training.aggregate
    left join stability
        on totals.study = stability.study
        and totals.month is not distinct from stability.month
        and totals.variable = stability.variable
        and totals.aggregate = stability.aggregate
)

select
    study,
    month,
    variable,
    aggregate,
    case
        when month is null and sum(recorded_n) over (partition by study, month, variable) = 0 then 'absent'
        when values_drifted and recording_drifted then 'values_and_recording_drifted'
        when values_drifted then 'values_drifted'
        when recording_drifted then 'recording_drifted'
        when known_people < 20 then 'not_applicable'
        else 'stable'
    end as status,
    n,
    recorded_n,
    observed_missing as missing_share,
    training_missing as training_missing_share,
    mean,
    training_mean,
    shift,
    psi,
    {{ wardcast.select_is_synthetic() }},
    people,
    recorded_people,
    unrecorded_people
from compared
order by study asc, month asc nulls first, variable asc, aggregate asc
