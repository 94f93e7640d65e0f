//! The pinyin of Chinese characters.

use std::{collections::HashMap, sync::LazyLock};

use pinyin::ToPinyin;

/// A syllable followed by its tone's digit, which the neutral tone lacks.
#[derive(Clone, Copy)]
pub struct Reading(&'static str);

impl Reading {
    /// As typed on a keyboard, with `v` for `ü`.
    pub fn letters(self) -> impl Iterator<Item = char> {
        self.0.chars().filter_map(|c| match c {
            'ü' => Some('v'),
            _ => c.is_ascii_lowercase().then_some(c),
        })
    }

    pub fn tone(self) -> u8 {
        self.0.bytes().last().filter(u8::is_ascii_digit).unwrap_or(b'5')
    }
}

/// The dictionary has one reading a character. These are everyday words that take another.
const EXCEPTIONS: &[(char, &str, &str)] = &[
    (
        '乐',
        "yue4",
        "音乐 乐理 乐器 乐谱 乐队 乐团 乐曲 乐章 乐府 声乐 器乐 民乐 弦乐 管乐 配乐 响乐",
    ),
    (
        '重',
        "chong2",
        "重庆 重复 重新 重阳 重叠 重修 重建 重组 重写 重做 重启 重置 重考 重温 重命 双重 多重",
    ),
    (
        '长',
        "chang2",
        "长城 长江 长沙 长春 长安 长征 长度 长方 长期 长短 长篇 长跑 长文 长假 长恨 长歌 周长 边长 波长 弧长 特长 时长 延长",
    ),
    ('行', "hang2", "银行 行业 行列 行情 排行 行距 换行 行数"),
    ('会', "kuai4", "会计 财会"),
    // The word that ends with a character wins over the one that starts with it: 班会计划.
    ('会', "hui4", "班会 社会 晚会 工会 动会 长会 大会 开会 协会 例会 周会 生会"),
    ('调', "tiao2", "调整 调节 调试 调解 调剂 调控 调休 调和 调色 调课 协调 空调"),
    ('传', "zhuan4", "传记 自传 浒传 左传 列传 正传 人传"),
    ('藏', "zang4", "西藏 藏族 藏语 藏文 青藏 宝藏"),
    ('厦', "xia4", "厦门"),
    ('都', "du1", "成都 首都 都市 都江 古都"),
    ('还', "huan2", "还原 还款 归还 偿还"),
    ('朝', "zhao1", "朝花 朝气 朝霞"),
    ('弹', "tan2", "弹性 弹力 弹簧 弹琴 弹奏 弹唱"),
    ('率', "lü4", "概率 频率 效率 功率 速率 利率 比率 斜率 税率 汇率 周率 分率 心率 格率 学率"),
    ('地', "di4", "地理 地图 地球"),
    ('的', "di4", "目的"),
    ('了', "liao3", "了解"),
    ('着', "zhuo2", "着装 着陆 着色 着重"),
    ('差', "chai1", "出差 差旅"),
    ('校', "jiao4", "校对 校验 校准 校正"),
    ('曾', "zeng1", "曾国 曾子 曾巩"),
    ('参', "shen1", "人参 岑参"),
    ('角', "jue2", "角色 主角 配角"),
    ('觉', "jiao4", "睡觉 午觉"),
    ('模', "mu2", "模具 模样"),
    ('省', "xing3", "反省"),
    ('似', "si4", "相似 近似 类似"),
];

/// For two adjacent characters, the readings that they take side by side.
type Words = HashMap<[char; 2], [Option<&'static str>; 2]>;

static WORDS: LazyLock<Words> = LazyLock::new(|| {
    let mut table = Words::new();
    for &(special, reading, words) in EXCEPTIONS {
        for word in words.split(' ') {
            if let [a, b] = word.chars().collect::<Vec<_>>()[..] {
                table.entry([a, b]).or_default()[usize::from(b == special)] = Some(reading);
            }
        }
    }
    table
});

/// Each character of the text, with its reading if it is Chinese.
pub fn with_readings(text: &str) -> impl Iterator<Item = (char, Option<Reading>)> {
    let mut chars = text.chars().peekable();
    let mut from_previous = None;
    std::iter::from_fn(move || {
        let c = chars.next()?;
        let Some(usual) = c.to_pinyin() else { return Some((c, None)) };
        let word = chars.peek().filter(|next| !next.is_ascii()).and_then(|&n| WORDS.get(&[c, n]));
        let [own, next] = word.copied().unwrap_or_default();
        let special = std::mem::replace(&mut from_previous, next).or(own);
        Some((c, Some(Reading(special.unwrap_or_else(|| usual.with_tone_num_end())))))
    })
}
