<?xml version="1.0" encoding="UTF-8"?>
<!-- Visits, panels, problems, allergies, medications, immunisations and procedures. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns="urn:kddsem:records"
    xmlns:h="urn:hl7-org:v3" xmlns:sdtc="urn:hl7-org:sdtc" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xmlns:k="urn:kddsem:mapping" xmlns:m="urn:kddsem:mapping:helpers" xmlns:func="http://exslt.org/functions"
    xmlns:re="http://exslt.org/regular-expressions" xmlns:set="http://exslt.org/sets"
    extension-element-prefixes="func" exclude-result-prefixes="h sdtc xsi k m re set">

  <!-- What is not mapped may still hold a measured value. -->
  <xsl:template match="*" mode="quantities">
    <xsl:for-each select="descendant-or-self::h:observation[h:value[contains(@xsi:type, 'PQ')]]">
      <xsl:apply-templates select="h:value" mode="value"/>
    </xsl:for-each>
  </xsl:template>

  <!-- The statements that the one in context holds. A reason points to something that is recorded elsewhere. -->
  <xsl:template name="related">
    <xsl:for-each select="h:entryRelationship/*[@moodCode or h:code or h:consumable]">
      <xsl:choose>
        <xsl:when test="../@typeCode = 'RSON' or m:follows(., ' 19 122 ') and not(h:entryRelationship)
            or ../@typeCode = 'REFR' and not(h:effectiveTime//@value) and m:is-told-elsewhere(.)">
          <xsl:apply-templates select="." mode="quantities"/>
        </xsl:when>
        <xsl:otherwise><xsl:apply-templates select="."/></xsl:otherwise>
      </xsl:choose>
    </xsl:for-each>
  </xsl:template>

  <!-- Whether a dated statement has the same id and codes as this one. -->
  <func:function name="m:is-told-elsewhere">
    <xsl:param name="pointer"/>
    <xsl:variable name="codes" select="concat($pointer/h:value/@code, $pointer/h:consumable//h:code/@code)"/>
    <func:result select="key('statement', concat($pointer/h:id/@root, '|',
        $pointer/h:id/@extension))[@root][position() &lt; 9]
        /parent::*[h:effectiveTime//@value and not(h:code/@code != $pointer/h:code/@code)]
        [not($codes) or concat(h:value/@code, h:consumable//h:code/@code) = $codes]"/>
  </func:function>

  <xsl:template match="h:encompassingEncounter">
    <xsl:if test="$header-visit and (m:start(h:effectiveTime) or m:codes(h:code))">
      <measurement>
        <xsl:call-template name="node"/>
        <xsl:attribute name="keys"><xsl:value-of select="m:keys(h:id)"/></xsl:attribute>
        <xsl:call-template name="visit-code"/>
      </measurement>
    </xsl:if>
    <xsl:apply-templates select="h:dischargeDispositionCode" mode="disposition"/>
  </xsl:template>

  <xsl:template match="h:encounter">
    <xsl:variable name="id" select="concat(h:id/@root, '|', h:id/@extension)"/>
    <!-- Entries that belong to a visit may each hold a whole copy of it. -->
    <xsl:variable name="copy" select="parent::h:entryRelationship and h:id/@root
        and not(set:has-same-node(h:id, key('visit', $id)))
        and (key('visit', $id) or not(set:has-same-node(h:id, key('nested-visit', $id)[1])))"/>
    <xsl:choose>
      <xsl:when test="$copy"><xsl:apply-templates select="." mode="quantities"/></xsl:when>
      <xsl:when test="m:start(h:effectiveTime) or m:codes(h:code) or @moodCode != 'EVN' and m:label(h:code)">
        <!-- What stands inside takes the visit's time and fate, which would be false for an undated concern. -->
        <xsl:variable name="inside" select="self::*[m:is-fact(.)]/h:entryRelationship/*
            [not(m:follows(., ' 3 30 132 ')) or h:entryRelationship/h:observation/h:effectiveTime//@value]"/>
        <measurement>
          <xsl:call-template name="node"/>
          <xsl:attribute name="keys"><xsl:value-of select="m:keys(h:id)"/></xsl:attribute>
          <xsl:attribute name="parents"/>
          <xsl:call-template name="visit-code"/>
          <xsl:for-each select="h:entryRelationship/h:observation[../@typeCode = 'RSON' or m:follows(., ' 19 ')]
              [not(m:is-diagnosis-of-visit(.))][m:codes(h:value)]">
            <category line="{k:line(.)}" system="{$loinc}" code="29299-5" label="Reason for visit">
              <xsl:attribute name="nonFact"><xsl:call-template name="non-fact"/></xsl:attribute>
              <xsl:apply-templates select="h:value" mode="answer"/>
            </category>
          </xsl:for-each>
          <xsl:apply-templates select="sdtc:dischargeDispositionCode" mode="disposition"/>
          <xsl:apply-templates select="$inside" mode="of-visit"/>
        </measurement>
        <xsl:choose>
          <xsl:when test="m:is-fact(.)">
            <xsl:apply-templates select="set:difference(h:entryRelationship/*, $inside)" mode="of-visit"/>
          </xsl:when>
          <xsl:otherwise><xsl:call-template name="related"/></xsl:otherwise>
        </xsl:choose>
      </xsl:when>
      <xsl:otherwise><xsl:apply-templates select="h:entryRelationship/*" mode="of-visit"/></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <!-- Senders relate a visit's diagnosis to it in any way, even as its reason. -->
  <xsl:template match="*" mode="of-visit">
    <xsl:choose>
      <xsl:when test="m:is-diagnosis-of-visit(.) or not(../@typeCode = 'RSON' or m:follows(., ' 19 '))">
        <xsl:apply-templates select="."/>
      </xsl:when>
      <xsl:otherwise><xsl:apply-templates select="." mode="quantities"/></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <func:function name="m:is-diagnosis-of-visit">
    <xsl:param name="statement"/>
    <func:result select="$statement[self::h:act or h:code/@code = '29308-4' or m:follows(., ' 4 80 ')]"/>
  </func:function>

  <xsl:template name="visit-code">
    <xsl:attribute name="label"><xsl:value-of select="m:label(h:code)"/></xsl:attribute>
    <xsl:apply-templates select="m:codes(h:code)" mode="coding"/>
  </xsl:template>

  <xsl:template match="*" mode="disposition">
    <xsl:if test="m:codes(.)">
      <category line="{k:line(.)}" system="{$loinc}" code="52523-8" label="Discharge disposition" list="{name(..)}"
          time="{k:take(../h:effectiveTime/h:high/@value)}">
        <xsl:apply-templates select="." mode="answer"/>
      </category>
    </xsl:if>
  </xsl:template>

  <xsl:template match="h:organizer">
    <xsl:variable name="parts" select="h:component/*[not(self::h:encounter)]"/>
    <!-- A family history is named after the relative. -->
    <xsl:variable name="coded" select="(h:code[@code] | h:subject/h:relatedSubject/h:code)[last()]
        | h:code[not(@code)]"/>
    <xsl:if test="m:codes($coded) or $parts[h:value/@value or m:codes(h:code | h:value) or h:component
          or h:value[normalize-space() or .//@value] or h:participant or h:entryRelationship]">
      <measurement>
        <xsl:call-template name="node"/>
        <xsl:if test="not(h:effectiveTime//@value)">
          <xsl:attribute name="time">
            <xsl:value-of select="m:start(($parts[h:value]/h:effectiveTime[.//@value])[1][not(../../../h:subject)])"/>
          </xsl:attribute>
        </xsl:if>
        <xsl:apply-templates select="$coded[last()]" mode="coded"/>
        <xsl:apply-templates select="$parts"/>
      </measurement>
    </xsl:if>
  </xsl:template>

  <!-- Most acts only wrap other statements. -->
  <xsl:template match="h:act">
    <xsl:choose>
      <xsl:when test="m:follows(., ' 12 39 ') or parent::h:entry and m:in-section(' 47519-4 ') and not(m:follows(.,
          ' 20 64 202 '))
          and m:codes(h:code)">
        <xsl:call-template name="procedure"/>
      </xsl:when>
      <!-- A risk concern lists what the patient might get. -->
      <xsl:when test="m:follows(., ' 136 ') or @moodCode = 'RSK'">
        <xsl:apply-templates select="." mode="quantities"/>
      </xsl:when>
      <xsl:otherwise><xsl:call-template name="related"/></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="h:procedure" name="procedure">
    <xsl:choose>
      <xsl:when test="not(m:codes(h:code)) and (parent::h:component or not(m:is-named(m:label(h:code))))"/>
      <xsl:when test="h:targetSiteCode or h:methodCode"><xsl:call-template name="under-conditions"/></xsl:when>
      <xsl:otherwise><xsl:call-template name="procedure-node"/></xsl:otherwise>
    </xsl:choose>
    <xsl:apply-templates select="h:participant/h:participantRole/h:playingDevice"/>
    <xsl:call-template name="related"/>
  </xsl:template>

  <xsl:template match="h:procedure | h:act" mode="datum" name="procedure-node">
    <procedure>
      <xsl:call-template name="node"/>
      <xsl:if test="@negationInd = 'true'"><xsl:call-template name="not-done"/></xsl:if>
      <xsl:call-template name="listed-thing"><xsl:with-param name="coded" select="h:code"/></xsl:call-template>
    </procedure>
  </xsl:template>

  <xsl:template name="not-done">
    <xsl:variable name="reason"><xsl:call-template name="non-fact"/></xsl:variable>
    <xsl:if test="$reason = 'ruled out' or not(string($reason))">
      <xsl:attribute name="nonFact">cancelled</xsl:attribute>
    </xsl:if>
  </xsl:template>

  <xsl:template match="h:supply">
    <xsl:apply-templates select="h:participant/h:participantRole/h:playingDevice"/>
    <xsl:apply-templates select="h:entryRelationship/*" mode="quantities"/>
  </xsl:template>

  <!-- An implant or other equipment is a category whose code is its type. -->
  <xsl:template match="h:playingDevice">
    <xsl:variable name="coded" select="h:code[m:codes(.)]"/>
    <xsl:for-each select="../../parent::*[$coded]">
      <category>
        <xsl:call-template name="node"/>
        <xsl:apply-templates select="$coded" mode="coded"/>
      </category>
    </xsl:for-each>
  </xsl:template>

  <!-- Whether a label names something, rather than filling a section that has nothing to say. -->
  <func:function name="m:is-named">
    <xsl:param name="label"/>
    <func:result select="re:test($label, '[^\W\d]') and not(re:test($label,
        '^(unknown|unk|n/?a|null|none entered)\.?$|^no (information|data|entries|records?|results?)\b|\bnot (available|recorded|documented|on file)\b', 'i'))"/>
  </func:function>

  <!-- The label and codings of an entry of a list, which may say that the list is empty. -->
  <xsl:template name="listed-thing">
    <xsl:param name="coded"/>
    <xsl:param name="label" select="m:label($coded)"/>
    <xsl:variable name="codes" select="m:codes($coded)"/>
    <xsl:if test="m:none-known($codes, $label) or $codes = '55607006' and m:none-known(/..,
        m:words($coded/h:originalText | h:text))">
      <xsl:attribute name="nonFact">ruled out</xsl:attribute>
    </xsl:if>
    <xsl:attribute name="label"><xsl:value-of select="$label"/></xsl:attribute>
    <xsl:apply-templates select="$codes" mode="coding"/>
  </xsl:template>

  <xsl:template match="h:substanceAdministration">
    <xsl:variable name="drug" select="h:consumable/h:manufacturedProduct/*[self::h:manufacturedMaterial
        or self::h:manufacturedLabeledDrug]"/>
    <xsl:variable name="label" select="m:label($drug/h:code, $drug/h:name)"/>
    <xsl:value-of select="k:mark($drug/h:name[normalize-space() = $label])"/>
    <xsl:variable name="vaccine" select="m:follows(., ' 52 120 ') or m:in-section(' 11369-6 ')
        or h:code/@code = 'IMMUNIZ'
        or $drug/h:code/@codeSystem = '2.16.840.1.113883.12.292'"/>
    <xsl:if test="m:codes($drug/h:code) or m:is-named($label) or @negationInd = 'true'">
      <xsl:element name="{m:either($vaccine, 'immunization', 'medication')}">
        <xsl:call-template name="node"/>
        <xsl:choose>
          <xsl:when test="$vaccine and (@negationInd = 'true' or h:statusCode/@code = 'aborted'
              or $drug/h:code/@code = '998')">
            <xsl:call-template name="not-done"/>
          </xsl:when>
          <!-- A prescription is a fact, though its mood is that of a plan. -->
          <xsl:when test="not($vaccine) and (@moodCode = 'INT' or @moodCode = 'RQO') and not(h:statusCode/@code = 'new')
              and not(m:follows(., ' 42 ') or m:in-section(' 18776-5 51847-2 '))">
            <xsl:variable name="reason"><xsl:call-template name="non-fact"/></xsl:variable>
            <xsl:if test="$reason = 'planned'"><xsl:attribute name="nonFact"/></xsl:if>
          </xsl:when>
        </xsl:choose>
        <xsl:for-each select="h:doseQuantity[@value or h:translation/@value][1]">
          <xsl:attribute name="dose"><xsl:value-of select="m:number(@value | h:translation/@value)"/></xsl:attribute>
          <xsl:variable name="unit" select="m:unit(.)"/>
          <xsl:variable name="form" select="m:label(../h:administrationUnitCode[not($unit) or $unit = '1'])"/>
          <xsl:attribute name="doseUnit"><xsl:value-of select="m:either($form, $form, $unit)"/></xsl:attribute>
        </xsl:for-each>
        <xsl:for-each select="h:routeCode[1]">
          <xsl:variable name="route" select="m:label(.)"/>
          <xsl:attribute name="route">
            <xsl:value-of select="concat($route, k:take(m:codes(.)[not($route)]))"/>
          </xsl:attribute>
        </xsl:for-each>
        <xsl:call-template name="listed-thing">
          <xsl:with-param name="coded" select="$drug/h:code"/>
          <xsl:with-param name="label" select="$label"/>
        </xsl:call-template>
      </xsl:element>
    </xsl:if>
    <!-- The rest is about the prescription: its instructions, supply, status and reason. -->
    <xsl:for-each select="h:entryRelationship/*">
      <xsl:choose>
        <xsl:when test="self::h:encounter or m:follows(., ' 9 ')"><xsl:apply-templates select="."/></xsl:when>
        <xsl:otherwise><xsl:apply-templates select="." mode="quantities"/></xsl:otherwise>
      </xsl:choose>
    </xsl:for-each>
  </xsl:template>

  <xsl:template name="diagnosis">
    <!-- A few senders give the disease as the code, with no value. -->
    <xsl:variable name="coded" select="h:value | h:code[not(../h:value) and not(contains($problem-types, concat(' ',
        @code, ' ')))]"/>
    <xsl:variable name="label" select="m:label($coded[1], h:text | h:value[normalize-space(text())])"/>
    <xsl:if test="m:codes($coded) or m:is-named($label) or @negationInd = 'true'">
      <!-- A functional or cognitive status has the form of a problem, but may well be "no impairment". -->
      <xsl:element name="{m:either(m:follows(., ' 67 68 73 74 ') and not(m:in-section(' 11450-4 '))
          or h:value/@code = '66557003', 'category', 'diagnosis')}">
        <xsl:call-template name="node"/>
        <xsl:call-template name="concern"/>
        <xsl:value-of select="k:mark(h:code[contains($problem-types, concat(' ', @code,
            ' '))]/descendant-or-self::*/@*)"/>
        <xsl:call-template name="listed-thing">
          <xsl:with-param name="coded" select="$coded"/>
          <xsl:with-param name="label" select="$label"/>
        </xsl:call-template>
      </xsl:element>
    </xsl:if>
    <xsl:call-template name="related"/>
  </xsl:template>

  <!-- The SNOMED CT codes that say what kind of allergy it is, not what to. -->
  <xsl:variable name="allergy-types"
      select="' 419199007 416098002 419511003 414285001 418471000 420134006 418038007 59037007 235719002 232347008
      426232007 282100009 609328004 106190000 '"/>

  <xsl:variable name="allergy-type-words"
      select="concat('^(\W|allerg(y|ies|ic)|intolerance|propensity|adverse|to|common|',
      '(reaction|drug|medication|food|substance)s?|environmental|disorder)*$')"/>

  <xsl:template name="allergy">
    <xsl:variable name="agent" select="h:participant[not(@typeCode != 'CSM')]/h:participantRole/h:playingEntity"/>
    <!-- With no agent, the substance may stand as the original text of the kind of allergy. -->
    <xsl:variable name="agent-name" select="m:label($agent[1]/h:code, $agent[1]/h:name)"/>
    <xsl:variable name="words" select="m:words(h:value[not($agent-name)]
        [contains($allergy-types, concat(' ', @code, ' ')) or not(@code)]/h:originalText)"/>
    <xsl:variable name="named" select="concat($agent-name,
        m:either(re:test($words, $allergy-type-words, 'i'), '', $words))"/>
    <xsl:variable name="known" select="m:codes($agent/h:code) or m:is-named($named)"/>
    <xsl:variable name="coded" select="$agent/h:code[$known] | h:value[not($known)]"/>
    <xsl:variable name="reactions" select="h:entryRelationship/h:observation[../@typeCode = 'MFST' or m:follows(.,
        ' 9 ')]
        [not((@negationInd | ../@negationInd | @sdtc:valueNegationInd) = 'true' or m:is-qualifier(.))]"/>
    <xsl:variable name="blank" select="not($known or m:codes($reactions/h:value)
        or m:codes(h:value)[not(contains($allergy-types, concat(' ', ., ' ')))])"/>
    <!-- Senders fill an empty section with a blank allergy, and say "none" in the narrative alone. -->
    <xsl:variable name="none" select="$blank and (m:none-known(/.., m:words(h:text))
        or re:test(string(ancestor::h:section[1][not(h:entry[2])]/h:text), 'no known|\bNKD?A\b', 'i'))"/>
    <xsl:if test="not($blank) or $none or @negationInd = 'true'
        or h:effectiveTime//@value and m:codes(h:value)[. != '419199007' and . != '420134006']">
      <allergy>
        <xsl:call-template name="node"/>
        <xsl:call-template name="concern"/>
        <xsl:if test="$none"><xsl:attribute name="nonFact">ruled out</xsl:attribute></xsl:if>
        <xsl:call-template name="listed-thing">
          <xsl:with-param name="coded" select="$coded"/>
          <xsl:with-param name="label" select="m:either($known and $named, $named, m:label(h:value[not($known)]))"/>
        </xsl:call-template>
        <xsl:apply-templates select="$reactions/h:value" mode="answer"/>
      </allergy>
    </xsl:if>
    <xsl:apply-templates select="h:entryRelationship/*" mode="quantities"/>
  </xsl:template>

  <!-- The clinical status of a problem or allergy, and what it takes from the concern act around it. -->
  <xsl:template name="concern">
    <xsl:variable name="act" select="parent::h:entryRelationship/parent::h:act"/>
    <xsl:variable name="stated" select="(. | $act)/h:entryRelationship/h:observation
        [h:code/@code = '33999-4' or m:follows(., ' 6 28 ')]/h:value[@code or @displayName]"/>
    <xsl:variable name="code" select="k:take($stated/@code)"/>
    <xsl:attribute name="status">
      <xsl:value-of select="k:mark($stated[1]/@* | $stated[1]/../h:code/@*)"/>
      <xsl:choose>
        <xsl:when test="$code = '55561003'">active</xsl:when>
        <xsl:when test="$code = '73425007'">inactive</xsl:when>
        <xsl:when test="$code = '413322009'">resolved</xsl:when>
        <xsl:when test="$stated">
          <xsl:value-of select="m:either($stated/@displayName, $stated/@displayName, $code)"/>
        </xsl:when>
        <xsl:when test="$act/h:statusCode/@code = 'completed' and h:effectiveTime/h:high[@value
            or @nullFlavor = 'UNK']">
          <xsl:value-of select="concat('resolved', k:mark($act/h:statusCode/@code))"/>
        </xsl:when>
        <xsl:otherwise><xsl:value-of select="k:take($act/h:statusCode/@code)"/></xsl:otherwise>
      </xsl:choose>
    </xsl:attribute>
    <xsl:if test="$code = '410516002'"><xsl:attribute name="nonFact">ruled out</xsl:attribute></xsl:if>
    <!-- An onset that is said to be unknown stays so. One that is left out is the start of the concern. -->
    <xsl:if test="not(h:effectiveTime//@value or h:effectiveTime//@nullFlavor)">
      <xsl:attribute name="time"><xsl:value-of select="k:take(m:start($act/h:effectiveTime))"/></xsl:attribute>
    </xsl:if>
    <xsl:if test="$act/*/h:encounter and not(*/h:encounter)">
      <xsl:attribute name="parents"><xsl:value-of select="m:keys($act/*/h:encounter/h:id)"/></xsl:attribute>
    </xsl:if>
  </xsl:template>
</xsl:stylesheet>
