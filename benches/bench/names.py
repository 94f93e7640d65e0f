"""File names like a school's, and searches for them. The same seed gives the same ones."""

import random
from dataclasses import dataclass

# Each with its pinyin.
CHINESE = {
    word: syllables.split("-")
    for word, syllables in (
        entry.split(":")
        for entry in """
        数学:shu-xue 语文:yu-wen 英语:ying-yu 物理:wu-li 化学:hua-xue 生物:sheng-wu 历史:li-shi
        政治:zheng-zhi 美术:mei-shu 体育:ti-yu 科学:ke-xue 信息:xin-xi 试卷:shi-juan 课件:ke-jian
        教案:jiao-an 作业:zuo-ye 答案:da-an 练习:lian-xi 复习:fu-xi 期末:qi-mo 期中:qi-zhong
        月考:yue-kao 单元:dan-yuan 总结:zong-jie 目标:mu-biao 通知:tong-zhi 名单:ming-dan
        成绩:cheng-ji 实验:shi-yan 报告:bao-gao 作文:zuo-wen 阅读:yue-du 听力:ting-li 函数:han-shu
        几何:ji-he 方程:fang-cheng 古诗:gu-shi 语法:yu-fa 电路:dian-lu 细胞:xi-bao 班会:ban-hui
        照片:zhao-pian 活动:huo-dong 竞赛:jing-sai 寒假:han-jia 辅导:fu-dao 笔记:bi-ji
        提纲:ti-gang 知识点:zhi-shi-dian 运动会:yun-dong-hui 课程表:ke-cheng-biao
        公开课:gong-kai-ke 错题本:cuo-ti-ben 毕业:bi-ye 开学:kai-xue 安全:an-quan 评分:ping-fen
        计划:ji-hua 模拟:mo-ni 专题:zhuan-ti 讲义:jiang-yi
        """.split()
    )
}
ENGLISH = """
    Maths Physics Chemistry Biology History Geography Music Algebra Geometry Reading Grammar Essay
    homework worksheet quiz exam answers notes slides syllabus timetable report draft final revised
    project lab poster rubric marks minutes budget newsletter handout summary practice mock term
    photosynthesis fractions Shakespeare volcanoes electricity vocabulary listening trip consent
""".split()
SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩冯邓曹"
GIVEN = "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂兰玉萍鹏华红玲辉婷宇浩欣怡轩涵梓晨"
EXTENSIONS = {"pdf": 25, "docx": 25, "pptx": 15, "xlsx": 10, "jpg": 15, "png": 4, "mp4": 3}
EXTENSIONS |= {"mp3": 1, "zip": 1, "txt": 1}

WORDS = list(CHINESE)
WEIGHTED_EXTENSIONS = [it for it, weight in EXTENSIONS.items() for _ in range(weight)]


def skewed(dice: random.Random, words: list[str]) -> str:
    """A few words are in many names, as in any real drive."""
    return words[int(len(words) * dice.random() ** 2)]


def person(dice: random.Random) -> str:
    return dice.choice(SURNAMES) + "".join(dice.choices(GIVEN, k=dice.randint(1, 2)))


def file_name(dice: random.Random) -> str:
    year, number = dice.randint(2015, 2030), dice.randint(1, 40)
    chinese = [skewed(dice, WORDS) for _ in range(3)]
    english = [skewed(dice, ENGLISH) for _ in range(3)]
    match dice.randrange(8):
        case 0:
            stem = f"{year}年{dice.choice('一二三四五六七八九')}年级{''.join(chinese)}"
        case 1:
            stem = f"第{number}课 {chinese[0]}{chinese[1]}"
        case 2:
            stem = f"{person(dice)}-{chinese[0]}{chinese[1]}-{year}{dice.randint(1, 12):02}"
        case 3:
            stem = f"{chinese[0]}《{chinese[1]}》{chinese[2]}({number})"
        case 4:
            stem = f"Unit {number} {english[0]} {chinese[0]}_{person(dice)}"
        case 5:
            stem = f"Year {dice.randint(1, 13)} {' '.join(english)} {year}"
        case 6:
            stem = f"{english[0]}_{english[1]}_v{number}"
        case _:
            return f"IMG_{year}{dice.randint(1, 12):02}_{dice.randrange(10**6):06}.jpg"
    return f"{stem}.{dice.choice(WEIGHTED_EXTENSIONS)}"


@dataclass(frozen=True)
class Search:
    kind: str
    text: str
    # For a search by pinyin, the word that it spells.
    spells: str | None = None


def searches(dice: random.Random, each: int) -> dict[str, list[Search]]:
    """Up to `each` of every kind. None repeats, so no cache of results can help."""
    words = WORDS + ENGLISH
    characters = sorted(set("".join(WORDS) + GIVEN + "aeinost0123"))
    texts = {
        "common word": dice.sample(words, len(words)),
        "rare word": [dice.choice(SURNAMES) + "".join(dice.sample(GIVEN, 2)) for _ in range(each)],
        "two words": [f"{skewed(dice, WORDS)} {dice.choice(words)}" for _ in range(each)],
        "one character": dice.sample(characters, len(characters)),
        "no match": [dice.choice(words) + dice.choice(["qz", "鑫", "xq7"]) for _ in range(each)],
    }
    found = {
        kind: [Search(kind, text) for text in dict.fromkeys(them)][:each]
        for kind, them in texts.items()
    }
    for kind, letters in (("full pinyin", None), ("initials", 1)):
        spellings = {"".join(it[:letters] for it in CHINESE[word]): word for word in WORDS}
        found[kind] = [Search(kind, text, word) for text, word in spellings.items()][:each]
    return found
