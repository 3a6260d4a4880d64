//! The floating-point exceptions of each line of `exceptions.txt`, with operands from a buffer and as constants.

use abreast::{Buffer, Device, ErrorKind, Source};

const NAMES: [(&str, &str); 4] = [
    ("invalid", "invalid operation"),
    ("zero", "division by zero"),
    ("overflow", "overflow"),
    ("underflow", "underflow"),
];

/// A kernel whose third line holds the expression.
fn source(language: &str, ty: &str, operands: [String; 2], expression: &str) -> Source {
    let (start, flags) = match language {
        "cl" => ("kernel void main_(global double *data) {", ""),
        _ => ("RWStructuredBuffer<double> data; [numthreads(1, 1, 1)] void main_() {", "-enable-16bit-types -T cs_6_2"),
    };
    let [a, b] = operands;
    let text = format!("{start}\nconst {ty} a = {a}, b = {b};\ndata[2] = {expression}; }}");
    Source::new(format!("k.{language}"), text).entry("main_").flags(flags).check_float(true)
}

/// The names of what a launch raises. Only loading the operands may raise any on another line.
fn raised(source: &Source, device: Device, operands: [f64; 2]) -> String {
    let kernel = source.build().unwrap().kernel("main_", device).unwrap();
    let Err(error) = kernel.launch([1], &[&Buffer::from_slice(&[operands[0], operands[1], 0.0]).unwrap()]) else {
        return "none".into();
    };
    let text = error.to_string();
    assert!(error.kind() == ErrorKind::Fault && text.matches("-->").count() == text.matches(":3:").count(), "{text}");
    let names = NAMES.iter().filter(|(_, words)| text.contains(&format!("exception: {words}")));
    names.map(|name| name.0).collect::<Vec<_>>().join("+")
}

/// A number, or `2^N`.
fn number(text: &str) -> f64 {
    match text.strip_prefix("2^").map(|power| power.parse::<i32>().unwrap()) {
        Some(power) => 2f64.powi(power / 2) * 2f64.powi(power - power / 2),
        None => text.parse().unwrap(),
    }
}

#[test]
fn each_operation_raises_what_it_should() {
    let (mut failures, mut count) = (Vec::new(), 0);
    for line in include_str!("exceptions.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (words, expression) = line.split_once(" | ").unwrap();
        let [languages, ty, a, b, expected] = words.split_whitespace().collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let operands = [a, b].map(number);
        for language in ["cl", "hlsl"].into_iter().filter(|&language| [language, "both"].contains(&languages)) {
            let loaded = source(language, ty, [0, 1].map(|index| format!("({ty})data[{index}]")), expression);
            let mut runs = vec![(loaded.clone(), "cpu"), (loaded.optimize(false), "interp")];
            if operands.iter().all(|operand| operand.is_finite()) {
                let suffix = if language == "hlsl" && ty == "double" { "L" } else { "" };
                runs.push((source(language, ty, operands.map(|it| format!("{it:e}{suffix}")), expression), "cpu"));
            }
            for (run, (source, device)) in runs.iter().enumerate() {
                let actual = raised(source, Device::named(device).unwrap(), operands);
                failures.extend((actual != expected).then(|| format!("{line}: {actual} in {language}, run {run}")));
                count += 1;
            }
        }
    }
    assert!(count > 0 && failures.is_empty(), "{}", failures.join("\n"));
}
