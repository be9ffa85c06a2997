package com.fleet.util;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.ArrayList;
import java.util.List;
import org.junit.Before;
import org.junit.Ignore;
import org.junit.Test;

public class DaysTest {
    private final List<String> days = new ArrayList<>();

    @Before
    public void setUp() {
        days.add("10.02.2024");
    }

    @Test
    public void findsTheLeapDay() {
        assertEquals("a leap year", "29 Feb 2024", Days.endOfMonth(Days.parse(days.remove(0))));
    }

    @Test
    public void testEachStartsAfresh() {
        assertEquals(1, days.size());
        assertEquals(0.3, 0.1 + 0.2, 1e-9);
        assertTrue(Days.OPENING.before(Days.parse(days.get(0))));
    }

    @Test(expected = IllegalArgumentException.class)
    public void refusesWords() {
        Days.parse("soon");
    }

    @Ignore
    @Test
    public void waitsForADecision() {
        assertEquals(1, 2);
    }
}
