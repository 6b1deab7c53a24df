standard_score:
  takes: {of: values}
  query: (of - over_space(of, "mean")) / over_space(of, "std")
  words: standard score of {of} (its departure from its mean over the area, in standard deviations)
  source: the z-score

departure:
  takes: {of: values, during: word}
  query: |
    days = select(of, same_days=during)
    over_time(select(days, during=during), "mean") - over_time(over_time(days, "mean", per="year"), "mean")
  words: anomaly of {of} in {during} (each pixel's mean then, less its mean over the same days of all the years)
  source: WMO Guidelines on the Calculation of Climate Normals, 2017

standard_departure:
  takes: {of: values, during: word}
  query: |
    years = over_time(select(of, same_days=during), "mean", per="year")
    departure(of, during) / over_time(years, "std")
  words: z-score of {of} in {during} (each pixel's anomaly, in standard deviations of the same days of all the years)
  source: the standardised vegetation index of Peters et al. 2002

vci:
  takes: {of: values, during: word}
  query: |
    days = select(of, same_days=during)
    years = over_time(days, "mean", per="year")
    100 * (over_time(select(days, during=during), "mean") - over_time(years, "min")) / over_time(years, "range")
  words: VCI of {of} in {during} (where each pixel lies from 0 to 100 between its worst and best year on those days)
  source: Kogan 1990

tci:
  takes: {of: values, during: word}
  query: 100 - vci(of, during)
  words: TCI of {of} in {during} (where each pixel lies from 0 to 100 between its hottest and coolest year on those days)
  source: Kogan 1995

vhi:
  takes: {vegetation: values, temperature: values, during: word}
  query: (vci(vegetation, during) + tci(temperature, during)) / 2
  words: VHI in {during} (the mean of the VCI of {vegetation} and the TCI of {temperature})
  source: Kogan 1995

tvdi:
  takes: {vegetation: values, temperature: values}
  query: |
    cover = bins(where(vegetation, vegetation > 0.2), quantiles=10)
    dry = fit(over_space(temperature, "p99", by=cover), over_space(vegetation, "mean", by=cover))
    wet = over_space(temperature, "p1", within=vegetation > 0.2)
    (temperature - wet) / (vegetation * dry + pick(dry, "intercept") - wet)
  words: >-
    TVDI (where {temperature} lies from 0 to 1 between the wet edge, its first percentile, and the dry edge, a line
    through its 99th percentile in ten classes of {vegetation} over 0.2)
  source: Sandholt et al. 2002

getis_ord:
  takes: {of: values, radius: constant}
  query: |
    near = focal(of, "count", radius)
    all = over_space(of, "count")
    (focal(of, "mean", radius) - over_space(of, "mean")) / over_space(of, "std") / sqrt((all - near) / near / (all - 1))
  words: Getis–Ord Gi* of {of} (the z-score of its mean within {radius} of each pixel)
  source: Ord and Getis 1995

hot_spots:
  takes: {of: values, radius: constant}
  query: getis_ord(of, radius) > 1.96
  words: hot spots of {of} (ground where its mean within {radius} is high by a Getis–Ord Gi* over 1.96)
  source: Ord and Getis 1995

growing_degree_days:
  takes: {of: values, base: constant}
  query: over_time(if_else(of > base, of - base, 0), "integral")
  words: growing degree days (the excess of {of} over {base}, added up over the days)
  source: McMaster and Wilhelm 1997

cleaned:
  takes: {of: number}
  query: rolling(of, "median", 3)
  words: "{of} (cleaned of single missed clouds by a running median of three dates)"
  source: the median filter of TIMESAT, Jönsson and Eklundh 2004

season_start:
  takes: {of: number}
  query: onset(of)
  words: start of the season (when {of}, with short dips filled, passes halfway up to its peak)
  source: White et al. 1997

season_end:
  takes: {of: number}
  query: onset(of, falling=True)
  words: end of the season (when {of}, with short dips filled, passes halfway down from its peak)
  source: White et al. 1997

season_length:
  takes: {of: number}
  query: season_end(of) - season_start(of)
  words: length of the season (the days for which {of}, with short dips filled, is over halfway to its peak)
  source: White et al. 1997

lagging:
  takes: {of: number}
  query: keep(of, of < over_rows(of, "mean") - over_rows(of, "std"))
  words: rows that lag (those whose {of} is over one standard deviation below the mean of all the rows)
  source: a z-score under −1

sudden_drops:
  takes: {of: number, by: constant}
  query: |
    falls = steps(cleaned(of), days=32)
    keep(falls, falls < -by)
  words: sudden drops (falls of over {by} from one clear date to the next, within a month, in {of}, cleaned by a running median)
  source: a fixed limit on the first difference of the series

urban_heat:
  takes: {of: values, town: features mask, distance: constant}
  query: over_space(of, "mean", within=town) - over_space(of, "mean", within=buffer(town, distance) and not town)
  words: heat island (the mean of {of} in {town}, less that of all other ground and water within {distance})
  source: the surface urban heat island intensity of Peng et al. 2012
